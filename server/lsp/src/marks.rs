//! The marks that the race checker reads. Outside tests they do nothing and take no room.

use std::path::Path;

#[cfg(test)]
pub use crate::race::{Event, Strand, finish, join, touch};
#[cfg(not(test))]
pub use silent::{Event, Strand, finish, join, touch};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

/// A piece of state that more than one task can reach.
#[derive(Debug)]
#[expect(dead_code, reason = "the race checker names a place by its debug text")]
pub enum Place<'a> {
    Document(&'a Path),
    /// The open buffers, the settings and the files read from disk.
    Session,
    /// The diagnostics that the client shows for a document.
    Published(&'a Path),
    /// A task's result, named by the node that wrote it.
    Result(Event),
}

#[cfg(not(test))]
mod silent {
    #[derive(Clone, Copy, Debug)]
    pub struct Event;

    pub struct Strand;

    impl Strand {
        pub fn fork() -> Self {
            Self
        }

        pub fn enter<T>(&mut self, work: impl FnOnce() -> T) -> T {
            work()
        }
    }

    pub fn finish() -> Event {
        Event
    }

    pub fn join(_: Event) {}

    pub fn touch(_: super::Access, _: super::Place) {}
}
