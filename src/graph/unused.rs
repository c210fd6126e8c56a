//! Notices a write into a slice that is dropped unread. Rust lets `a.slice(..).assign(..)` compile, and
//! no lint can see that `a` stays as it was.

use std::io::Write;
use std::panic::Location;
use std::sync::Once;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

const USED: u8 = 0;
const SLICE: u8 = 1;
const WRITE: u8 = 2;

/// Whether a node is a slice, or a write into one, that nothing has used yet.
#[derive(Default)]
pub(crate) struct Unused(AtomicU8);

impl Unused {
    pub fn is_set(&self) -> bool {
        self.0.load(Relaxed) != USED
    }

    pub fn set_slice(&self) {
        self.0.store(SLICE, Relaxed);
    }

    pub fn set_write(&self) {
        self.0.store(WRITE, Relaxed);
    }

    pub fn clear(&self) {
        self.0.store(USED, Relaxed);
    }

    /// Called when the node that `line` made is dropped. A process warns once.
    pub(super) fn warn_of_lost_write(&self, line: &Location<'_>) {
        static WARNING: Once = Once::new();
        if self.0.load(Relaxed) == WRITE && !std::thread::panicking() {
            WARNING.call_once(|| {
                // Unlike `eprintln!`, this cannot panic.
                _ = writeln!(
                    std::io::stderr(),
                    "wgarray: the write at {line} changed only a slice that was never read. \
                     A slice is a value of its own: to change `a`, write `a.assign(index, value)`."
                );
            });
        }
    }
}
