//! The fixes that take an analysis of the edited text. Each is sought once for a revision, in the background.

use std::sync::Arc;

use dashmap::DashMap;
use telomare_base::{Code, Diagnostic, Fix, TextRange};
use telomare_report::tried_fixes;

use crate::revision::Revision;
use crate::task::{self, Task};
use crate::worker::{Panicked, Priority, Worker};

/// None if the document was edited first.
pub type FixSearch = Task<Option<Result<Vec<Fix>, Panicked>>>;

#[derive(Default)]
pub struct TriedFixes(DashMap<(Code, TextRange), FixSearch>);

/// Starts the search unless an earlier request has. It goes on if this request is cancelled, since
/// editors ask again at each move of the cursor.
pub fn search(revision: &Arc<Revision>, diagnostic: &Diagnostic, worker: &Worker) -> FixSearch {
    let start = || {
        let (revision, modules, diagnostic) =
            (revision.clone(), revision.modules().clone(), diagnostic.clone());
        let (ticket, fixes) = worker.submit(Priority::Fix, "Trying refinements".to_owned(), move |cancel| {
            tried_fixes(&modules, &diagnostic, cancel)
        });
        task::spawn(async move {
            let _ticket = ticket;
            tokio::select! {
                fixes = fixes.result() => fixes,
                () = revision.outdated() => None,
            }
        })
    };
    revision.tried_fixes.0.entry((diagnostic.code, diagnostic.span.range)).or_insert_with(start).clone()
}
