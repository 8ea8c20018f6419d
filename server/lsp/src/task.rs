//! Tasks and their results: the only way that data moves between the server's strands of work.
//!
//! A task gets its inputs when it is spawned and gives its result to those who await it. Test builds
//! record both, for the race checker.

use std::panic::AssertUnwindSafe;

use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::Shared;

use crate::marks::{self, Access, Event, Place, Strand};

/// A result that is written once and can be awaited many times.
#[derive(Clone)]
pub struct Task<T>(Shared<oneshot::Receiver<(T, Event)>>);

/// The writing end of a [`Task`].
pub struct Promise<T>(oneshot::Sender<(T, Event)>);

/// Runs a future beside the caller. If it panics, its task has no result.
pub fn spawn<T>(future: impl Future<Output = T> + Send + 'static) -> Task<T>
where
    T: Clone + Send + Sync + 'static,
{
    let (promise, task) = promise();
    let mut strand = Strand::fork();
    let mut future = Box::pin(AssertUnwindSafe(async { promise.keep(future.await) }).catch_unwind());
    tokio::spawn(std::future::poll_fn(move |context| strand.enter(|| future.as_mut().poll(context))));
    task
}

pub fn promise<T: Clone>() -> (Promise<T>, Task<T>) {
    let (sender, receiver) = oneshot::channel();
    (Promise(sender), Task(receiver.shared()))
}

impl<T> Promise<T> {
    pub fn keep(self, value: T) {
        // Nobody may be waiting any more, which is fine.
        _ = self.0.send((value, marks::finish()));
    }
}

impl<T: Clone> Task<T> {
    /// Waits for the result. There is none if the work was dropped or cancelled.
    pub async fn result(&self) -> Option<T> {
        self.0.clone().await.ok().map(joined)
    }

    /// The result, if it is there already.
    pub fn finished(&self) -> Option<T> {
        self.result().now_or_never().flatten()
    }
}

fn joined<T>((value, last): (T, Event)) -> T {
    marks::join(last);
    marks::touch(Access::Read, Place::Result(last));
    value
}
