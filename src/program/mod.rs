//! Work for a device, as plain data: buffers to provide and commands to run.

mod check;
mod key;
mod template;

use std::sync::Arc;

pub(crate) use check::{Check, DeferredError};
pub(crate) use key::{
    Access, Binding, BindingWidth, Class, Dialect, Hook, InjectedCode, Key, Parameter, Side,
};
pub(crate) use template::{ReduceStrategy, Template, template_table};

/// The family of kernel shapes to use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tuning {
    /// Many threads with little work each, coalesced accesses and shared-memory tiles.
    Gpu,
    /// Few threads with long loops and few barriers, for software drivers such as lavapipe.
    Cpu,
}

/// What planning needs to know about a device.
#[derive(Clone, Debug)]
pub(crate) struct Capabilities {
    pub tuning: Tuning,
    /// The fewest and the most threads in a subgroup, if it has them.
    pub subgroups: Option<[u64; 2]>,
    pub dialect: Dialect,
    /// Whether every operation is stored, and searched for a new NaN or infinity.
    pub debug_floats: bool,
    /// Storage buffers in one kernel.
    pub max_bindings: usize,
    /// In one workgroup. Only the `cpu` tuning can do with fewer than 256.
    pub max_threads: u64,
    pub workgroup_bytes: usize,
    /// A multiple of [`BINDING_ALIGNMENT`].
    pub max_binding_bytes: u64,
    pub max_buffer_bytes: u64,
}

/// The position of a buffer in [`Program::slots`].
pub(crate) type Slot = usize;

/// An argument of a prepared function. The upper half numbers the function, and the lower its place.
pub(crate) type Variable = u64;

#[derive(Debug, Default)]
pub(crate) struct Program {
    /// The bytes in each buffer.
    pub slots: Vec<u64>,
    pub commands: Vec<Command>,
}

#[derive(Debug)]
pub(crate) enum Command {
    Dispatch(Box<Dispatch>),
    /// A block copy. Offsets and length are in bytes, and multiples of four.
    Copy {
        from: (Slot, u64),
        to: (Slot, u64),
        bytes: u64,
    },
    /// Zeroes the first bytes of a slot.
    Clear(Slot, u64),
}

#[derive(Debug)]
pub(crate) struct Dispatch {
    pub key: Key,
    /// One for each of the key's bindings.
    pub bounds: Vec<Bound>,
    /// The value of each of [`Key::parameters`].
    pub parameters: Vec<u32>,
    /// The parameters that a prepared function sets: where each is, and which word of what it is.
    pub variables: Vec<(usize, Variable, usize)>,
    /// Those of each hook in turn.
    pub checks: Vec<Arc<Check>>,
    pub workgroups: [u32; 3],
    pub bytes_read: u64,
    pub bytes_written: u64,
    /// An estimate, in the units of [`MAX_WORK`].
    pub work: u64,
}

/// The bytes of a buffer that a binding has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bound {
    pub slot: Slot,
    pub start: u64,
    pub end: u64,
}

/// The largest alignment that a device may ask of a binding.
pub(crate) const BINDING_ALIGNMENT: u64 = 256;

/// The most for one launch, and for one submission, counted in simple operations. A weak integrated
/// GPU, of 100 GFLOP/s and 12 GB/s, takes a tenth of a second; watchdogs bite from 0.6 s on.
pub(crate) const MAX_WORK: u64 = 1 << 33;
pub(crate) const WORK_PER_BYTE: u64 = 8;

impl Program {
    pub fn dispatches(&self) -> impl Iterator<Item = &Dispatch> {
        self.commands.iter().filter_map(|command| match command {
            Command::Dispatch(dispatch) => Some(&**dispatch),
            _ => None,
        })
    }
}

impl Command {
    pub fn work(&self) -> u64 {
        let (read, written) = self.traffic();
        let estimate = if let Command::Dispatch(dispatch) = self { dispatch.work } else { 0 };
        estimate.max((read + written).saturating_mul(WORK_PER_BYTE))
    }

    /// Bytes read and bytes written.
    pub fn traffic(&self) -> (u64, u64) {
        match self {
            Command::Dispatch(dispatch) => (dispatch.bytes_read, dispatch.bytes_written),
            Command::Copy { bytes, .. } => (*bytes, *bytes),
            Command::Clear(_, bytes) => (0, *bytes),
        }
    }
}

/// The size of a buffer that holds `bytes`: kernels move whole packs, of up to 32.
pub(crate) fn padded(bytes: u64) -> u64 {
    bytes.next_multiple_of(32)
}
