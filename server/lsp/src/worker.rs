//! A thread that runs jobs one at a time. The server has one for analyses and one for workspace searches.
//!
//! One analysis can take half of the memory that the server allows itself, so no two run at once.
//! The newest job of the highest priority goes first, and a running job gives way to a higher priority.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use telomare_base::{Cancel, Cancelled};
use tokio::sync::watch;

use crate::marks::Strand;
use crate::task::{self, Task};

/// How long after the last edit the idle jobs start.
const PAUSE: Duration = Duration::from_millis(300);

/// Only the pages that are touched take memory.
pub const STACK_SIZE: usize = 64 << 20;

#[derive(Clone)]
pub struct Worker(Arc<Shared>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// Waits until the user pauses.
    Idle,
    /// A search for a fix, which may take a second.
    Fix,
    Request,
    Edit,
}

/// A job panicked, with this message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Panicked(pub String);

/// The right to a job's result. Dropping it cancels the job.
pub struct Ticket {
    worker: Worker,
    rank: QueuePlace,
}

struct Shared {
    queue: Mutex<Queue>,
    changed: Condvar,
    activity: watch::Sender<Option<String>>,
}

struct Queue {
    /// By priority and then by age, so the last is next.
    waiting: BTreeMap<QueuePlace, Job>,
    running: Option<Running>,
    submitted: u64,
    last_edit: Instant,
}

type QueuePlace = (Priority, u64);

type Run = Box<dyn FnMut(&Cancel) -> Result<(), Cancelled> + Send>;

struct Job {
    title: String,
    attempt: Run,
}

struct Running {
    rank: QueuePlace,
    cancel: Cancel,
    wanted: bool,
}

impl Worker {
    pub fn start(name: &str) -> Self {
        let queue =
            Queue { waiting: BTreeMap::new(), running: None, submitted: 0, last_edit: Instant::now() };
        let shared =
            Shared { queue: Mutex::new(queue), changed: Condvar::new(), activity: watch::Sender::new(None) };
        let worker = Self(Arc::new(shared));
        let serving = worker.clone();
        let thread = std::thread::Builder::new().name(name.into()).stack_size(STACK_SIZE);
        thread.spawn(move || serving.serve()).expect("the worker's thread starts");
        worker
    }

    /// Queues `work`, which starts again from its beginning if it has to give way.
    pub fn submit<T: Clone + Send + Sync + 'static>(
        &self,
        priority: Priority,
        title: String,
        work: impl Fn(&Cancel) -> Result<T, Cancelled> + Send + 'static,
    ) -> (Ticket, Task<Result<T, Panicked>>) {
        let (promise, task) = task::promise();
        let (mut promise, mut strand) = (Some(promise), Strand::fork());
        let attempt = Box::new(move |cancel: &Cancel| {
            strand.enter(|| {
                let outcome = match catch_unwind(AssertUnwindSafe(|| work(cancel))) {
                    Ok(finished) => Ok(finished?),
                    Err(payload) => Err(Panicked::new(&*payload)),
                };
                promise.take().expect("a job finishes once").keep(outcome);
                Ok(())
            })
        });

        let mut queue = self.queue();
        queue.submitted += 1;
        let rank = (priority, queue.submitted);
        queue.waiting.insert(rank, Job { title, attempt });
        if priority == Priority::Edit {
            queue.last_edit = Instant::now();
        }
        if let Some(running) = queue.running.as_ref().filter(|running| running.rank.0 < priority) {
            running.cancel.cancel();
        }
        self.0.changed.notify_one();
        (Ticket { worker: self.clone(), rank }, task)
    }

    /// The title of the job that is running.
    pub fn activity(&self) -> watch::Receiver<Option<String>> {
        self.0.activity.subscribe()
    }

    fn serve(&self) {
        loop {
            let (mut job, cancel) = self.next();
            self.0.activity.send_replace(Some(job.title.clone()));
            let started = Instant::now();
            tracing::info!(job.title, "job started");
            let outcome = (job.attempt)(&cancel);
            tracing::info!(job.title, took = ?started.elapsed(), cancelled = outcome.is_err(), "job ended");
            self.0.activity.send_replace(None);
            let mut queue = self.queue();
            if let Some(running) = queue.running.take().filter(|running| running.wanted && outcome.is_err()) {
                queue.waiting.insert(running.rank, job);
            }
        }
    }

    fn next(&self) -> (Job, Cancel) {
        let mut queue = self.queue();
        loop {
            let pause_left = PAUSE.saturating_sub(queue.last_edit.elapsed());
            let wait = match queue.waiting.last_entry() {
                Some(next) if next.key().0 > Priority::Idle || pause_left.is_zero() => {
                    let ((rank, job), cancel) = (next.remove_entry(), Cancel::default());
                    queue.running = Some(Running { rank, cancel: cancel.clone(), wanted: true });
                    return (job, cancel);
                }
                Some(_) => pause_left,
                None => Duration::MAX,
            };
            queue = self.0.changed.wait_timeout(queue, wait).unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.0.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut queue = self.worker.queue();
        queue.waiting.remove(&self.rank);
        if let Some(running) = queue.running.as_mut().filter(|running| running.rank == self.rank) {
            running.wanted = false;
            running.cancel.cancel();
        }
    }
}

impl Panicked {
    pub fn new(payload: &(dyn std::any::Any + Send)) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        Self(text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message").to_owned())
    }
}

impl std::fmt::Display for Panicked {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "telomare-analyzer met a fault of its own ({}); please report it", self.0)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};
    use std::sync::mpsc;

    use futures::executor::block_on;

    use super::*;

    fn until_cancelled(cancel: &Cancel) -> Result<u32, Cancelled> {
        loop {
            cancel.check()?;
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    #[test]
    fn a_panic_fails_one_job() {
        let worker = Worker::start("analysis");
        let (_first, failed) = worker.submit::<u32>(Priority::Edit, String::new(), |_| panic!("planted"));
        assert_eq!(block_on(failed.result()), Some(Err(Panicked("planted".into()))));
        let (_second, next) = worker.submit(Priority::Edit, String::new(), |_| Ok(7));
        assert_eq!(block_on(next.result()), Some(Ok(7)));
    }

    #[test]
    fn dropping_the_ticket_stops_a_running_job() {
        let (started, has_started) = mpsc::channel();
        let (ticket, task) = Worker::start("analysis").submit(Priority::Edit, String::new(), move |cancel| {
            started.send(()).unwrap();
            until_cancelled(cancel)
        });
        has_started.recv().unwrap();
        drop(ticket);
        assert_eq!(block_on(task.result()), None);
    }

    #[test]
    fn an_idle_job_gives_way_and_starts_again() {
        let worker = Worker::start("analysis");
        let (started, has_started) = mpsc::channel();
        let attempts = AtomicU32::new(0);
        let (_idle, idle) = worker.submit(Priority::Idle, String::new(), move |cancel| {
            started.send(()).unwrap();
            match attempts.fetch_add(1, Ordering::Relaxed) {
                0 => until_cancelled(cancel),
                earlier => Ok(earlier + 1),
            }
        });
        has_started.recv().unwrap();
        let (_urgent, urgent) = worker.submit(Priority::Edit, String::new(), |_| Ok(7));
        assert_eq!(block_on(urgent.result()), Some(Ok(7)));
        assert_eq!(block_on(idle.result()), Some(Ok(2)));
    }
}
