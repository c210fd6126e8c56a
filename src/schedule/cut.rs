//! The reasons for which a value is stored.

/// Why a kernel ends at a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cut {
    Output,
    Reduced,
    Shared,
    Layouts,
    Broadcast,
    Reshaped,
    Reused,
    Gathered,
    Joined,
    Updated,
    Bindings,
    Operations,
    Checked,
    Debugged,
}

impl Cut {
    pub fn reason(self) -> &'static str {
        match self {
            Cut::Output => "it was asked for",
            Cut::Reduced => "it is the result of a reduction or another algorithm",
            Cut::Shared => "several kernels need it",
            Cut::Layouts => "it is read through several different views",
            Cut::Broadcast => "it is broadcast",
            Cut::Reshaped => "it is reshaped in a way that strides cannot express",
            Cut::Reused => "an earlier evaluation has already computed it once",
            Cut::Gathered => "it is read at computed positions",
            Cut::Joined => "it is put together from pieces",
            Cut::Updated => "a part of it is assigned to",
            Cut::Bindings => "the next kernel can bind no more buffers",
            Cut::Checked => "all of it must be checked, though only a part is read",
            Cut::Debugged => "the device debugs floats, and so fuses nothing",
            Cut::Operations => "the next kernel can hold no more operations",
        }
    }
}
