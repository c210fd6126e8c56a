//! Stable sorts: short rows in one launch, and long ones by radix, a byte of the key at a time.

use super::bitonic::Network;
use super::keys::Sort;
use crate::error::Result;
use crate::kernels::algorithm::{Algorithm, Job, Pattern, Traits};
use crate::kernels::builder::Builder;
use crate::kernels::stage::into_rows;
use crate::program::Capabilities;

impl Algorithm for Sort {
    fn traits(&self) -> Traits {
        Traits { pattern: Pattern::Rows(self.axis), has_hook_per_input: false, scratch_bindings: 3 }
    }

    fn work(&self, job: &Job, device: &Capabilities) -> u128 {
        // A key of two words takes twice the passes, and each moves twice as much.
        job.work(device, device.profile().work_per_row_element * self.key.words().pow(2) as u64)
    }

    fn emit(&self, builder: &mut Builder<'_>, mut job: Job) -> Result<()> {
        let (mut load, mut store) = (job.loads.remove(0), job.store);
        let shape = into_rows(&mut load, &mut store, self.axis);
        match Network::fitting(builder, &shape, *self, load.expr.cost() + store.expr.cost()) {
            Some(network) => builder.bitonic(network, load, store, &shape, *self),
            None => builder.radix(load, store, &shape, *self),
        }
    }
}
