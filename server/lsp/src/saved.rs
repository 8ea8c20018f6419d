//! A document as it was saved last, with its analysis: what the arrows in hints are measured from.

use std::sync::Arc;

use telomare_lower::{Lookup, Module, Modules};
use telomare_syntax::BYTE_ORDER_MARK;

use crate::analysis::Analysis;
use crate::worker::{Ticket, Worker};

pub struct Saved {
    /// For a document that has no file, the text that it was opened with.
    pub module: Arc<Module>,
    on_disk: Option<Arc<Module>>,
    /// It has no tickets while it is the open text's own.
    analysis: Option<(Arc<Analysis>, Option<Vec<Ticket>>)>,
}

impl Saved {
    pub fn new(module: Arc<Module>) -> Self {
        Self { module, on_disk: None, analysis: None }
    }

    pub fn analysis(&self) -> Option<&Arc<Analysis>> {
        self.analysis.as_ref().map(|(analysis, _)| analysis)
    }

    /// Takes the file's text if that is new. A document may be opened with unsaved edits, as after a restart.
    pub fn follow_disk(&mut self, file: Lookup, open: &Arc<Module>) {
        let Lookup::Found(file) = file else { return };
        if self.on_disk.as_ref().is_none_or(|seen| seen.text() != file.text()) {
            let is_open_text = as_shown(file.text()).eq(as_shown(open.text()));
            self.module = if is_open_text { open.clone() } else { open.with_text(file.text()) };
        }
        self.on_disk = Some(file);
    }

    /// Takes the saved text with its saved imports, if they may have changed, and the open text's analysis.
    pub fn analyze(&mut self, modules: Option<Modules>, open: &Arc<Analysis>, worker: &Worker) {
        let own = |(analysis, tickets)| (analysis, Some(tickets));
        let changed = modules.filter(|modules| self.analysis().is_none_or(|old| old.modules != *modules));
        self.analysis = match (changed, self.analysis.take()) {
            (Some(modules), _) if modules == open.modules => Some((open.clone(), None)),
            (Some(modules), _) => Some(own(Analysis::when_idle(modules, None, worker))),
            // An edit has cancelled whatever was left to do.
            (None, Some((old, None))) if !Arc::ptr_eq(&old, open) => {
                Some(own(Analysis::when_idle(old.modules.clone(), Some(&old), worker)))
            }
            (None, unchanged) => unchanged,
        };
    }
}

/// Editors hide a byte order mark, and change line ends.
fn as_shown(text: &str) -> impl Iterator<Item = u8> {
    text.trim_start_matches(BYTE_ORDER_MARK).trim_end().bytes().filter(|&byte| byte != b'\r')
}
