//! The programs of the whole workspace, for the requests that look beyond one file's imports.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use telomare_files::{self as files, Finder};
use telomare_lower::{Lookup, Modules};

use crate::revision::Revision;

/// How many files and folders of any kind are looked at.
const ENTRY_LIMIT: usize = 50_000;

/// How much closed source is parsed, in bytes.
const BYTE_LIMIT: usize = 4 << 20;

/// How many modules the programs may hold together. Each program has its own list of its imports.
const MODULE_LIMIT: usize = 500_000;

pub struct Workspace {
    pub programs: Vec<Modules>,
    /// False if a limit left files out.
    pub is_whole: bool,
}

impl Workspace {
    /// Takes the open documents, then the files beside them, then all below the search folders.
    pub fn read(open: &[Arc<Revision>], finder: &mut Finder) -> Self {
        let mut programs: Vec<Modules> = open.iter().map(|revision| revision.modules().clone()).collect();
        let mut seen: FxHashSet<_> =
            programs.iter().map(|program| program.entry().location().clone()).collect();
        let searched = finder.folders().to_vec();
        let mut beside: Vec<&Path> = open.iter().filter_map(|revision| revision.folder()).collect();
        beside.dedup();
        let beside = beside.into_iter().flat_map(|folder| files::entries(folder, 1));
        let mut entries = beside.chain(searched.iter().flat_map(|folder| files::entries(folder, usize::MAX)));

        let (mut bytes, mut modules) = (0, 0);
        for entry in entries.by_ref().take(ENTRY_LIMIT).filter(files::is_source) {
            let Lookup::Found(module) = finder.read(entry.path()) else { continue };
            if seen.insert(module.location().clone()) {
                bytes += module.text().len();
                let program = finder.load(module, entry.path().parent());
                modules += program.iter().len();
                programs.push(program);
            }
            if bytes > BYTE_LIMIT || modules > MODULE_LIMIT {
                break;
            }
        }
        Self { programs, is_whole: entries.next().is_none() }
    }
}
