//! Lists the kernels that are launched while a block of code runs. Evaluations and recordings report
//! each plan that they queue.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::plan::Plan;

type Listing = Mutex<Vec<Arc<Plan>>>;

/// The listings that are open. Each ends with its block, even if the block panics.
#[derive(Default)]
pub(super) struct Listings(Mutex<Vec<Weak<Listing>>>);

impl Listings {
    /// The result of `work`, and the plans that any thread has queued meanwhile.
    pub fn during<T>(&self, work: impl FnOnce() -> T) -> (T, Vec<Arc<Plan>>) {
        let listing = Arc::default();
        self.0.lock().push(Arc::downgrade(&listing));
        (work(), std::mem::take(&mut listing.lock()))
    }

    pub fn add(&self, plan: &Arc<Plan>) {
        let add_to = |listing: Arc<Listing>| listing.lock().push(plan.clone());
        self.0.lock().retain(|listing| listing.upgrade().map(add_to).is_some());
    }
}
