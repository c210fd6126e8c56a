//! Turns the Rust result of each row of the table into a [`Reply`], the one form that bindings get.

use super::types::{Arrays, Returns};
use crate::device::Pending;
use crate::error::Result;
use crate::ops::{DynArray, UniqueAll};

/// The arrays that an operation gives. The operation's [`Returns`] says how to group them.
pub enum Reply {
    /// Arrays whose shapes are known at once.
    Now(Vec<DynArray>),
    /// Arrays whose shapes the device must first deliver.
    Later(Pending<Vec<DynArray>>),
}

/// A Rust type that an operation may return.
pub(super) trait IntoReply: Sized + 'static {
    const RETURNS: Returns;

    fn into_reply(self) -> Reply;
}

/// Implements [`IntoReply`] for each row's type and its `Pending`: `type: grouping, conversion;`.
macro_rules! replies {
    ($($type:ty: $arrays:expr, $list:expr;)*) => {$(
        impl IntoReply for $type {
            const RETURNS: Returns = Returns { arrays: $arrays, is_pending: false };

            fn into_reply(self) -> Reply {
                Reply::Now($list(self))
            }
        }

        impl IntoReply for Pending<$type> {
            const RETURNS: Returns = Returns { arrays: $arrays, is_pending: true };

            fn into_reply(self) -> Reply {
                Reply::Later(self.map($list))
            }
        }
    )*};
}

replies! {
    DynArray: Arrays::One, |one| vec![one];
    Vec<DynArray>: Arrays::List, |many| many;
    (DynArray, DynArray): Arrays::Tuple(2), |two| <[_; 2]>::from(two).into();
    (DynArray, DynArray, DynArray): Arrays::Tuple(3), |three| <[_; 3]>::from(three).into();
    (DynArray, DynArray, DynArray, DynArray): Arrays::Tuple(4), |four| <[_; 4]>::from(four).into();
    UniqueAll: Arrays::Named(&["values", "indices", "inverse_indices", "counts"]),
        |all: UniqueAll| vec![all.values, all.indices, all.inverse_indices, all.counts];
}

/// Converts a row's result. All the rows with one type of result share this code.
#[inline(never)]
pub(super) fn reply<T: IntoReply>(result: Result<T>) -> Result<Reply> {
    result.map(T::into_reply)
}
