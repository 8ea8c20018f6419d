//! The edit that gives one call its own copy of a function, and so its own recursion sites and caps.

use telomare_base::{Edit, TextSize};
use telomare_lower::Modules;
use telomare_syntax::scopes::Use;
use telomare_syntax::{line_break, parse, reindent};

/// Takes the use of a top-level function in the entry file.
pub(super) fn own_copy(modules: &Modules, used: &Use) -> Option<Vec<Edit>> {
    let entry = modules.entry();
    let (scopes, text, line_break) = (entry.parse().scopes(), entry.text(), line_break(entry.text()));
    let (rename, addition) = match scopes.top_level(&used.name) {
        Some(id) => {
            let binder = Some(scopes.binder(id)).filter(|it| it.range.start() == it.extent.start())?;
            let suffix = (2..)
                .map(|number| number.to_string())
                .find(|it| !text.contains(&format!("{}{it}", used.name)))?;
            let original = format!("{}{line_break}", &text[binder.extent]);
            let renamed =
                reindent(&parse(&original), &original, vec![Edit::insert(binder.range.len(), &suffix)]);
            let copy = format!("{line_break}{}", Edit::apply_all(&renamed, &original));
            (
                Edit::insert(used.range.end(), suffix),
                Edit::insert(next_line(text, binder.extent.end())?, copy),
            )
        }
        // A qualified import is a whole copy of its module.
        None => {
            let defines =
                |name| modules.find(name).and_then(|id| modules[id].parse().scopes().top_level(&used.name));
            let import =
                scopes.imports.iter().find(|it| it.qualifier.is_none() && defines(&it.module).is_some())?;
            let line = format!("import qualified {0} as Own{0}{line_break}", import.module);
            let qualifier = format!("Own{}.", import.module);
            (
                Edit::insert(used.range.start(), qualifier),
                Edit::insert(next_line(text, import.range.end())?, line),
            )
        }
    };
    let mut edits = reindent(entry.parse(), text, vec![rename]);
    edits.push(addition);
    edits.sort_by_key(|edit| edit.range.start());
    Some(edits)
}

fn next_line(text: &str, offset: TextSize) -> Option<TextSize> {
    Some(offset + TextSize::new(text[offset.into()..].find('\n')? as u32 + 1))
}
