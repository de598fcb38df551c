//! Work on another thread, which a front can wait for in short steps and so stay open to Ctrl-C.

use crate::Error;
use crate::error::contained;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::task::Poll;
use std::thread::JoinHandle;
use std::time::Duration;

/// A request to stop, shared by its clones.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn flag(&self) -> Arc<AtomicBool> {
        self.0.clone()
    }

    pub fn check(&self) -> Result<(), Error> {
        if self.0.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }
}

/// Dropping it stops the work, and waits until its processes and scratch files are gone.
pub struct Task<T> {
    results: Receiver<Result<T, Error>>,
    cancel: Cancel,
    thread: Option<JoinHandle<()>>,
}

impl<T: Send + 'static> Task<T> {
    /// Starts work that has one result.
    pub fn start(work: impl FnOnce(&Cancel) -> Result<T, Error> + Send + 'static) -> Self {
        Self::stream(|cancel, results| drop(results.send(work(cancel))))
    }

    pub(crate) fn stream(work: impl FnOnce(&Cancel, &Sender<Result<T, Error>>) + Send + 'static) -> Self {
        let (sender, results) = channel();
        let cancel = Cancel::default();
        let shared = cancel.clone();
        let thread = std::thread::spawn(move || {
            if let Err(error) = contained(|| work(&shared, &sender)) {
                drop(sender.send(Err(error)));
            }
        });
        Self { results, cancel, thread: Some(thread) }
    }

    /// Waits a moment for the next result. `Ready(None)` says that there are no more.
    pub fn poll(&self) -> Poll<Option<Result<T, Error>>> {
        match self.results.recv_timeout(Duration::from_millis(100)) {
            Ok(result) => Poll::Ready(Some(result)),
            Err(RecvTimeoutError::Disconnected) => Poll::Ready(None),
            Err(RecvTimeoutError::Timeout) => Poll::Pending,
        }
    }

    /// The next result, if there is one. It calls `idle` now and then while it waits.
    pub fn wait(&self, cancel: &Cancel, idle: impl Fn()) -> Result<Option<T>, Error> {
        loop {
            cancel.check()?;
            match self.poll() {
                Poll::Ready(next) => return next.transpose(),
                Poll::Pending => idle(),
            }
        }
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.cancel.0.store(true, Ordering::Relaxed);
        drop(self.thread.take().map(JoinHandle::join));
        // Loaded code keeps the flag, for the clang runs that explanations need.
        self.cancel.0.store(false, Ordering::Relaxed);
    }
}
