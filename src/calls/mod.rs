//! Every operation by name, with positional and named arguments as in Python.
//!
//! A name and dynamically typed [`Value`]s go in, and arrays or a [`CallError`] come out. The
//! bindings to other languages and the NumPy suite's runner make the calls, and the bindings'
//! generators read the signatures from [`operations`].

mod arguments;
mod checks;
mod convert;
mod elementwise;
mod error;
mod index;
mod kernel;
mod lookup;
mod loops;
mod memory;
mod operation;
mod recorder;
mod reply;
mod strided;
mod table;
#[cfg(test)]
mod tests;
mod types;
mod value;

pub use arguments::{Parameter, argument};
pub use checks::provided;
pub use convert::FromValue;
pub use elementwise::domain;
pub use error::CallError;
pub use kernel::Kernel;
pub use lookup::{call, find, operations};
pub use loops::while_loop;
pub use memory::{expect_room, note_write};
pub use operation::Operation;
pub use recorder::{Recorded, Recorder, interrupted};
pub use reply::Reply;
pub use strided::Strided;
pub use types::{Arrays, Returns, Type};
pub use value::Value;

pub use crate::dtype::Policy;
pub use crate::gpu::interrupt_when;
#[cfg(all(feature = "npy", not(target_family = "wasm")))]
pub use crate::io::replace::Replacement;
pub use crate::ops::{Captured, Stream, TracedFold};
