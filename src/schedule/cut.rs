//! The reasons for which a value is stored.

/// Why a kernel ends at a vertex.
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
    Concatenated,
    Updated,
    Bindings,
    Operations,
    Checked,
    Materialized,
}

impl Cut {
    /// The words that `explain` gives.
    pub fn reason(self) -> &'static str {
        match self {
            Cut::Output => "it was asked for",
            Cut::Reduced => "it is the result of a reduction or another algorithm",
            Cut::Shared => "several kernels need it",
            Cut::Layouts => "it is read through several different views",
            Cut::Broadcast => "it is broadcast, or an operand of a product",
            Cut::Reshaped => "it is reshaped in a way that strides cannot express",
            Cut::Reused => "an earlier evaluation has already computed it once",
            Cut::Gathered => "it is read at computed positions",
            Cut::Concatenated => "it is put together from pieces",
            Cut::Updated => "a part of it is assigned to",
            Cut::Bindings => "the next kernel can bind no more buffers",
            Cut::Checked => "all of it must be checked, though only a part is read",
            Cut::Materialized => "it is marked to be stored",
            Cut::Operations => "the next kernel can hold no more operations",
        }
    }
}
