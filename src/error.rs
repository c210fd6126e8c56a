//! [`Error`], which every module returns, and the helpers that give an error its operation, its
//! array and the user's line.

use std::fmt;
use std::panic::Location;

use crate::dtype::DType;

/// The result of anything that can fail in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. `op` is the name of the operation that found the fault.
///
/// When the result of an operation does not fit, the message ends with its dtype, its shape, the
/// operation and the caller's line. `{:?}`, `unwrap` and panics also tell this of any other array.
///
/// ```
/// # use wgarray::{Error, prelude::*};
/// # let gpu = Device::new()?;
/// let error = gpu.ones::<f32>([2, 3]).as_dyn().sum(2).unwrap_err();
/// assert!(matches!(error, Error::Axis { axis: 2, ndim: 2, .. }));
/// assert_eq!(error.to_string(), "sum: axis 2 is out of range for an array of 2 dimensions");
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says what its fields are")]
// A tag of a whole word lets each `?` copy an error in fewer pieces, which is less code.
#[cfg_attr(target_family = "wasm", repr(u32))]
pub enum Error {
    /// No GPU and no software driver could be opened.
    #[error("no GPU adapter found ({cause}). {INSTALL_ADVICE}")]
    #[non_exhaustive]
    NoAdapter { cause: String },

    /// Two shapes do not broadcast together, or the first does not broadcast to the second.
    #[error("{op}: cannot broadcast shape {left:?} {relation} {right:?}")]
    #[non_exhaustive]
    Broadcast {
        op: &'static str,
        left: Vec<usize>,
        #[doc(hidden)]
        relation: &'static str,
        right: Vec<usize>,
    },

    /// The array has no such axis.
    #[error("{op}: axis {axis} is out of range for an array of {ndim} dimensions")]
    #[non_exhaustive]
    Axis { op: &'static str, axis: i64, ndim: usize },

    /// An index lies outside its axis.
    #[error("{op}: index {index} is out of range for axis {axis} of length {len}")]
    #[non_exhaustive]
    Index { op: &'static str, index: i64, axis: usize, len: usize },

    /// A matrix has no such factorisation or inverse. `index` is its place in its stack.
    #[error("{op}: the matrix {}{fault}", if_stacked(index))]
    #[non_exhaustive]
    Matrix { op: &'static str, index: Vec<usize>, fault: &'static str },

    /// The operation is not defined for this dtype.
    #[error("{op}: not defined for {dtype} arrays")]
    #[non_exhaustive]
    DType { op: &'static str, dtype: DType },

    /// A sum of integers does not fit its result. `wider` is a dtype that has room for it.
    #[error("{op}: a total does not fit {dtype}; cast the elements to {wider}, or name that dtype")]
    #[non_exhaustive]
    Overflow { op: &'static str, dtype: DType, wider: DType },

    /// Any other argument that makes no sense.
    #[error("{op}: {reason}")]
    #[non_exhaustive]
    Invalid { op: &'static str, reason: String },

    /// The work is larger than the library or the device allows.
    #[error("{op}: {needed} {what}, but the limit is {limit}{}", if_computed(culprit))]
    #[non_exhaustive]
    Limit {
        op: &'static str,
        needed: u128,
        what: &'static str,
        limit: u64,
        #[doc(hidden)]
        culprit: Option<Box<Culprit>>,
    },

    /// There is a mistake in a custom kernel. `line` and `column` count from 1, within its `part`.
    #[error("{kernel}: in the {part}, at {line}:{column}: {message}")]
    #[non_exhaustive]
    Kernel { kernel: String, part: &'static str, line: usize, column: usize, message: String },

    /// Only a device that debugs floats reports this. `position` counts in row-major order.
    #[error("{culprit} made {what}, at element {position} of shape {shape:?}")]
    #[non_exhaustive]
    NotFinite { culprit: String, what: &'static str, position: u64, shape: Vec<usize> },

    /// A file could not be read or written, or its contents were refused. `kind` tells a missing
    /// file or array (`NotFound`) from a damaged or unsupported one (mostly `InvalidData`).
    #[cfg(any(feature = "npy", feature = "safetensors"))]
    #[error("{op}: {file}: {cause}")]
    #[non_exhaustive]
    File { op: &'static str, file: String, kind: std::io::ErrorKind, cause: String },

    /// There was no room for a buffer, within the `budget` if there is one and otherwise on the
    /// device. Existing arrays are unharmed.
    #[error("out of memory: cannot allocate {bytes} bytes{}{}", beside(*in_use, *budget), if_computed(culprit))]
    #[non_exhaustive]
    OutOfMemory {
        bytes: u64,
        in_use: u64,
        budget: Option<u64>,
        #[doc(hidden)]
        culprit: Option<Box<Culprit>>,
    },

    /// The device was lost, or refused a shader or a command.
    #[error("the device failed: {cause}")]
    #[non_exhaustive]
    Device { cause: String },
}

/// The array that did not fit.
#[derive(Clone, PartialEq)]
pub struct Culprit {
    pub(crate) dtype: DType,
    pub(crate) shape: Vec<usize>,
    /// The operation whose result the array is. A view or an operand has none.
    pub(crate) operation: Option<String>,
    /// The call that made the array, or else the call that failed.
    pub(crate) line: Option<&'static Location<'static>>,
    /// Whether the failure has undone a write.
    pub(crate) undoes_write: bool,
}

impl Culprit {
    pub(crate) fn new(dtype: DType, shape: &[usize]) -> Culprit {
        Culprit { dtype, shape: shape.into(), operation: None, line: None, undoes_write: false }
    }
}

impl fmt::Display for Culprit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "; the array is {} {:?}", self.dtype, self.shape)?;
        self.operation.iter().try_for_each(|operation| write!(f, ", from {operation}"))?;
        self.line.iter().try_for_each(|line| write!(f, ", at {line}"))
    }
}

fn if_stacked(index: &[usize]) -> String {
    if index.is_empty() { String::new() } else { format!("at {index:?} of the stack ") }
}

fn if_computed(culprit: &Option<Box<Culprit>>) -> String {
    let Some(culprit) = culprit else { return String::new() };
    let undone = if culprit.undoes_write { "; a write was undone" } else { "" };
    if culprit.operation.is_some() { format!("{undone}{culprit}") } else { undone.into() }
}

const INSTALL_ADVICE: &str = if cfg!(target_family = "wasm") {
    "Use a browser with WebGPU turned on, and serve the page over HTTPS or from localhost."
} else {
    "Install your GPU's driver or, on Linux without a GPU, the software driver lavapipe: \
     `sudo apt-get install mesa-vulkan-drivers libvulkan1` on Debian and Ubuntu, \
     `sudo dnf install mesa-vulkan-drivers` on Fedora."
};

fn beside(in_use: u64, budget: Option<u64>) -> String {
    match budget {
        Some(budget) => format!(" with {in_use} in use and a budget of {budget}"),
        None if in_use > 0 => format!(" with {in_use} in use"),
        None => String::new(),
    }
}

impl Error {
    pub(crate) fn out_of_memory(bytes: u64) -> Error {
        Error::OutOfMemory { bytes, in_use: 0, budget: None, culprit: None }
    }

    pub(crate) fn invalid(op: &'static str, reason: impl Into<String>) -> Error {
        Error::Invalid { op, reason: reason.into() }
    }

    pub(crate) fn device(cause: impl ToString) -> Error {
        Error::Device { cause: cause.to_string() }
    }

    /// Names the array behind an error of size or memory, unless the error names one already.
    pub(crate) fn about(mut self, array: Culprit) -> Error {
        if let Error::Limit { culprit, .. } | Error::OutOfMemory { culprit, .. } = &mut self {
            culprit.get_or_insert_with(|| array.into());
        }
        self
    }

    /// Whether the error is one of size or memory.
    pub(crate) fn is_of_size(&self) -> bool {
        matches!(self, Error::Limit { .. } | Error::OutOfMemory { .. })
    }

    /// Makes an error of size or memory say that it has undone a write.
    pub(crate) fn undoing_write(mut self) -> Error {
        if let Error::Limit { culprit: Some(array), .. }
        | Error::OutOfMemory { culprit: Some(array), .. } = &mut self
        {
            array.undoes_write = true;
        }
        self
    }

    /// Makes an error of size name the user's operation, in place of one of its steps.
    pub(crate) fn within(mut self, operation: &'static str) -> Error {
        if let Error::Limit { op, .. } = &mut self {
            *op = operation;
        }
        self
    }

    /// Records `line` for the array behind the error, unless the array has a line already or this
    /// line is not the user's.
    fn at(mut self, line: &'static Location<'static>) -> Error {
        if let Error::Limit { culprit: Some(array), .. }
        | Error::OutOfMemory { culprit: Some(array), .. } = &mut self
            && is_users(line)
        {
            array.line.get_or_insert(line);
        }
        self
    }
}

/// Whether a line lies outside this crate. In a browser, the user's lines are not Rust's.
pub(crate) fn is_users(line: &Location<'_>) -> bool {
    !cfg!(target_family = "wasm") && !line.file().starts_with(file!().trim_end_matches("error.rs"))
}

/// Gives an error of size or memory the line of the user's call, unless the error has the line that
/// made its array.
#[track_caller]
pub(crate) fn located<T>(result: Result<T>) -> Result<T> {
    let line = Location::caller();
    result.map_err(|error| error.at(line))
}

/// Returns [`Error::Limit`] if `needed` is more than `limit`. `what` names the things that are
/// counted.
pub(crate) fn within_limit(
    op: &'static str,
    needed: impl Into<u128>,
    what: &'static str,
    limit: u64,
) -> Result<()> {
    let needed = needed.into();
    if needed > limit.into() {
        Err(Error::Limit { op, needed, what, limit, culprit: None })
    } else {
        Ok(())
    }
}

/// The message, with any array that it leaves out, because `unwrap` and a `main` that returns `Err` print this form.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)?;
        match self {
            Error::Limit { culprit: Some(array), .. }
            | Error::OutOfMemory { culprit: Some(array), .. }
                if array.operation.is_none() =>
            {
                write!(f, "{array}")
            }
            _ => Ok(()),
        }
    }
}
