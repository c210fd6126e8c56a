//! Asks wgpu whether a device is lost. Submissions and uploads do so, since wgpu drops them in silence.

use super::context::Context;

impl Context {
    /// Fails the device if wgpu has given it up. The lost callback may be the application's, and
    /// after `destroy` it comes only with a later poll.
    pub(super) fn notice_loss(&self) {
        #[cfg(not(target_family = "wasm"))]
        if super::version::is_lost(self.device()) {
            self.errors.fail(crate::error::Error::device("it was lost, or destroyed"));
        }
    }
}
