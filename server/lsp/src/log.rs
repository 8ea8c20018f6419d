//! The log that a user turns on with `TELOMARE_LOG=FILE`, to attach to a bug report.
//!
//! It names files and requests, and holds none of their text.

use std::fs::File;
use std::io::Write;

const VARIABLE: &str = "TELOMARE_LOG";

pub fn start() {
    let Some(path) = std::env::var_os(VARIABLE).filter(|path| !path.is_empty()) else { return };
    // An editor restarts a server that has failed, and the lines before that are the ones that matter.
    let file = match File::options().create(true).append(true).open(&path) {
        Ok(file) => file,
        Err(error) => {
            _ = writeln!(std::io::stderr(), "warning: {VARIABLE}: cannot write {}: {error}", path.display());
            return;
        }
    };
    tracing_subscriber::fmt().with_writer(file).with_target(false).with_thread_names(true).init();
    let print = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        tracing::error!("{panic}");
        print(panic);
    }));
    tracing::info!(
        version = env!("CARGO_PKG_VERSION"),
        os = std::env::consts::OS,
        "telomare-analyzer started"
    );
}
