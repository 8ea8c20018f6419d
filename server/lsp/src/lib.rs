//! The language server of telomare-analyzer: the protocol and the open documents.

mod analysis;
mod backend;
mod capabilities;
mod convert;
mod documents;
pub mod frame;
mod greeting;
mod libraries;
mod lines;
mod log;
mod marks;
mod progress;
mod publisher;
#[cfg(test)]
mod race;
mod requests;
mod revision;
mod saved;
mod session;
mod settings;
mod task;
#[cfg(test)]
mod tests;
mod transport;
mod tried;
mod wire;
mod worker;
mod workspace;

use std::process::ExitCode;

/// Serves one client on standard input and output, until it says `exit` or goes away.
pub fn serve() -> ExitCode {
    log::start();
    // The message loop parses, and a deep tree needs more stack than a main thread may have.
    let thread = std::thread::Builder::new().name("protocol".into()).stack_size(worker::STACK_SIZE);
    let serving = thread.spawn(|| {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
        runtime.expect("the runtime starts").block_on(transport::serve_stdio(backend::service))
    });
    serving.expect("the protocol thread starts").join().unwrap_or(ExitCode::FAILURE)
}
