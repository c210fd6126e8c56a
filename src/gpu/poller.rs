//! The thread that sleeps on a device for the futures that await it. `Gpu::drive` asks for a wait,
//! and gets a future that ends when the work submitted so far has run.

use std::sync::{Arc, Weak, mpsc};

use futures_channel::oneshot;
use futures_util::FutureExt;
use parking_lot::Mutex;

use super::context::Context;
use crate::error::{Error, Result};

/// A request for a wait. Dropping the request wakes its future.
type Request = oneshot::Sender<()>;

/// One device's polling thread, which starts at the first wait and ends once this handle is
/// dropped. Nothing joins the thread, so a drop never blocks, even on the thread itself.
#[derive(Default)]
pub(super) struct Poller(Mutex<Option<mpsc::Sender<Request>>>);

impl Poller {
    /// A future that ends once the device has run the work submitted so far, or has failed.
    pub fn wait(&self, context: &Arc<Context>) -> Result<impl Future<Output = ()> + use<>> {
        let mut thread = self.0.lock();
        let requests = thread.take().map_or_else(|| spawn(Arc::downgrade(context)), Ok)?;
        let (request, done) = oneshot::channel();
        requests.send(request).map_err(|_| Error::device("its polling thread has panicked"))?;
        *thread = Some(requests);
        Ok(done.map(drop))
    }
}

fn spawn(context: Weak<Context>) -> Result<mpsc::Sender<Request>> {
    let (sender, requests) = mpsc::channel();
    let serve = move || {
        for first in &requests {
            // One wait serves every request that was made before the wait starts.
            let served: Vec<_> = requests.try_iter().chain([first]).collect();
            // The thread holds the device only during a wait, and lets go before it wakes anyone.
            if let Some(context) = context.upgrade() {
                context.poll(wgpu::PollType::wait_indefinitely());
            }
            drop(served);
        }
    };
    std::thread::Builder::new().name("wgarray".into()).spawn(serve).map_err(Error::device)?;
    Ok(sender)
}
