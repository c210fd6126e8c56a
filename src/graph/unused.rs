//! Notices a write into a view that is dropped unread. Rust lets `a.slice(..).assign(..)` compile, and
//! no lint can see that `a` stays as it was.
//!
//! A correct program may also drop a view that it has written to, as when it returns early. So a write
//! counts as lost only if the view's base is still alive, and the drop is the very next thing that
//! the thread does with arrays. Both always hold for a write into a temporary.

use std::cell::Cell;
use std::panic::Location;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;

use crate::error::{Error, Result};

type Line = &'static Location<'static>;

thread_local! {
    /// The number of nodes that this thread has made, and of reads that it has begun.
    static ACTIVITY: Cell<u64> = const { Cell::new(0) };
}

/// The line of a device's first lost write that no error has reported yet.
#[derive(Clone, Default)]
pub(crate) struct LostWrite(Arc<Mutex<Option<Line>>>);

/// Marks a node `N` that is a view, or a write into one, until something uses the node.
pub(crate) struct Unused<N> {
    is_set: AtomicBool,
    mark: OnceLock<Mark<N>>,
}

pub(super) enum Mark<N> {
    ViewOf(Weak<N>),
    Write { line: Line, activity: u64, lost: LostWrite },
}

impl LostWrite {
    /// Returns the error of a lost write, once. Each read, `check` and `sync` calls this.
    pub fn report(&self) -> Result<()> {
        note_activity();
        let Some(line) = self.0.lock().take() else { return Ok(()) };
        let reason = format!(
            "the write at {line} was lost: it changed only a view, which was then dropped unread. To \
             change `a`, write `a.slice_mut(index).assign(value)`"
        );
        Err(Error::invalid("assign", reason))
    }
}

impl<N> Unused<N> {
    pub(super) fn of_new_node() -> Self {
        note_activity();
        Unused { is_set: false.into(), mark: OnceLock::new() }
    }

    pub(super) fn mark(&self) -> Option<&Mark<N>> {
        self.mark.get().filter(|_| self.is_set.load(Relaxed))
    }

    pub fn set_view_of(&self, base: &Arc<N>) {
        self.set(Mark::ViewOf(Arc::downgrade(base)));
    }

    pub fn set_write(&self, line: Line, lost: &LostWrite) {
        self.set(Mark::Write { line, activity: ACTIVITY.get(), lost: lost.clone() });
    }

    pub fn clear(&self) {
        self.is_set.store(false, Relaxed);
    }

    fn set(&self, mark: Mark<N>) {
        self.mark.get_or_init(|| mark);
        self.is_set.store(true, Relaxed);
    }
}

impl<N> Drop for Unused<N> {
    fn drop(&mut self) {
        if let Some(Mark::Write { line, activity, lost }) = self.mark()
            && *activity == ACTIVITY.get()
            && !std::thread::panicking()
        {
            lost.0.lock().get_or_insert(line);
        }
    }
}

fn note_activity() {
    ACTIVITY.set(ACTIVITY.get() + 1);
}
