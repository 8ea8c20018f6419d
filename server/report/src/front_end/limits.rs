//! Words for the limits of the front end.

use telomare_base::exact_figure;
use telomare_lower::fault::Limit;
use telomare_lower::limits;

pub(super) fn limit_message(limit: Limit) -> String {
    match limit {
        Limit::File => format!(
            "This file is too large to analyse. The limits are {} MiB, {} definitions, and {} terms once \
             list definitions are written out.",
            limits::FILE_BYTES >> 20,
            figure(limits::DEFINITIONS),
            figure(limits::TERMS)
        ),
        Limit::Imports => format!(
            "With this import, the program is too large to analyse. The limits are {} modules, {} MiB and {} \
             definitions.",
            figure(limits::MODULES),
            limits::LOADED_BYTES >> 20,
            figure(limits::DEFINITIONS)
        ),
        Limit::Bindings => format!(
            "The imports bring in more than {} definitions. A module is copied once for each \
             chain of imports that reaches it.",
            figure(limits::BINDINGS)
        ),
        Limit::Literal => format!(
            "This literal is too large to analyse. The limits are {} for a number, `${}` for a Church \
             numeral, and {} elements for a list or a string.",
            exact_figure(limits::NUMBER.into()),
            limits::CHURCH,
            figure(limits::LIST_LENGTH)
        ),
        Limit::Qualified => {
            "The qualified imports are nested too deeply to analyse: each one renames all that is behind it."
                .into()
        }
        Limit::Terms => format!(
            "The program grows past the limit of {} terms here. A `case` copies the value that it matches \
             for every test, so give a large one a name.",
            figure(limits::TERMS)
        ),
        Limit::Hash => format!(
            "The terms under `#` are too large to analyse: their text passes {} MiB.",
            limits::HASHED_BYTES >> 20
        ),
        Limit::TypeWork => {
            "This is too large to type check: like the compiler's, the check grows with every use of every \
             definition."
                .into()
        }
    }
}

fn figure(limit: usize) -> String {
    exact_figure(limit as u64)
}
