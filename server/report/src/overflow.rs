//! Where a run has overflowed a cap.

use telomare_analysis::{CapsChoice, Compiled};
use telomare_base::exact_figure;
use telomare_term::core::{NodeId, SiteId};

use crate::sizing::calls::calls_into_site;
use crate::source::SourceProgram;

/// The file, line and cap, as one line. `calls` are the applications that led there, outermost first.
pub fn describe_overflow(compiled: &Compiled, site: SiteId, calls: &[NodeId]) -> Option<String> {
    let source = SourceProgram::new(compiled)?;
    // The user can change a call in any module but the Prelude.
    let prelude = source.modules.find("Prelude");
    let call =
        calls_into_site(&source, site, calls).into_iter().rfind(|call| Some(call.span.module) != prelude);
    let place = call.map_or(source.program.source.sites[site.index()].place(), |call| call.span);
    let module = &source.modules[place.module];
    let position = module.position(place.range.start());
    let cap = exact_figure(compiled.caps.as_ref()?[site.index()].unwrap_or(0).into());
    let remedy = match compiled.caps_choice {
        CapsChoice::Compiler => "the compiler's cap; try --caps safe",
        CapsChoice::Safe => "a cap that is not proved; try --caps none",
    };
    Some(format!(
        "{}:{}:{}: the recursion here ran past {cap}, {remedy}",
        module.location(),
        position.line,
        position.column
    ))
}
