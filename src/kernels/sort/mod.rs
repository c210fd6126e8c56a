//! Stable sorts: `rows` chooses between a bitonic network and radix passes, which share `keys`.

mod bitonic;
mod keys;
mod radix;
mod rows;

pub(crate) use keys::Sort;
pub(super) use keys::{keyed, past_key};
