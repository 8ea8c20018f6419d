//! The `unbounded-input` diagnostic for what the shape walk finds.

use telomare_base::{Code, Diagnostic};
use telomare_shape::UnboundedPart;

use crate::source::SourceProgram;

pub(crate) fn unbounded_input(source: &SourceProgram, parts: &[UnboundedPart]) -> Diagnostic {
    let sites = parts.iter().map(|part| source.program.source.sites[part.site.index()].place());
    let message = "A recursion runs on input that nothing bounds. The program needs a refinement of the raw input, \
                   with a test such as `not ($99 left x)`.";
    Diagnostic::error(Code::UnboundedInput, source.modules.first_line(source.own_place(sites)), message)
}
