//! Work for a device: buffers to provide and commands to run. `kernels` writes a program, and `gpu`
//! runs it.

use std::sync::OnceLock;

use foldhash::HashMap;

use super::key::Key;
use super::tuning::TuningProfile;

/// The position of a buffer in [`Program::slots`].
pub(crate) type Slot = usize;

/// The position of a check among all the checks of a trace.
pub(crate) type CheckId = usize;

/// An argument of a traced function, whose value is not known while the function is traced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Variable {
    /// The number of the tracer, which tells traced functions apart.
    pub tracer: u32,
    /// The argument's position among the arguments of its function.
    pub index: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Program {
    /// The bytes in each buffer.
    pub slots: Vec<u64>,
    pub commands: Vec<Command>,
    firsts: OnceLock<Vec<usize>>,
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
    /// The bytes behind each of the key's bindings.
    pub bounds: Vec<Bound>,
    /// The value of each of [`Key::parameters`].
    pub parameters: Vec<u32>,
    /// For each parameter that each run sets: its position, its variable, and which
    /// word of the variable it holds.
    pub variables: Vec<(usize, Variable, usize)>,
    /// The checks of each hook in turn.
    pub checks: Vec<CheckId>,
    pub workgroups: [u32; 3],
    pub bytes_read: u64,
    pub bytes_written: u64,
    /// An estimate of the kernel's work, in the units of [`TuningProfile::max_work`].
    pub work: u64,
}

/// The bytes of a buffer that a binding has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bound {
    pub slot: Slot,
    pub start: u64,
    pub end: u64,
}

impl Program {
    /// For each dispatch of a finished program, the position of the first dispatch with the same
    /// key. The steps of a loop share their keys, and comparing two keys costs as much as queueing
    /// a dispatch.
    pub fn firsts(&self) -> &[usize] {
        self.firsts.get_or_init(|| {
            let mut known = HashMap::default();
            self.dispatches().enumerate().map(|(n, x)| *known.entry(&x.key).or_insert(n)).collect()
        })
    }

    pub fn dispatches(&self) -> impl Iterator<Item = &Dispatch> {
        self.commands.iter().filter_map(|command| match command {
            Command::Dispatch(dispatch) => Some(&**dispatch),
            _ => None,
        })
    }
}

impl Command {
    /// An estimate of the command's work, in the units of [`TuningProfile::max_work`].
    pub fn work(&self, profile: &TuningProfile) -> u64 {
        let (read, written) = self.traffic();
        let estimate = if let Command::Dispatch(dispatch) = self { dispatch.work } else { 0 };
        estimate.max((read + written).saturating_mul(profile.work_per_byte))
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

/// The size of a buffer that holds `bytes`: kernels move whole packs, of up to 32 bytes.
pub(crate) fn padded(bytes: u64) -> u64 {
    bytes.next_multiple_of(32)
}
