//! What a binding tells the core about its arrays' memory, beyond the table of calls.

use crate::device::Device;
use crate::dtype::DType;
use crate::error::Result;
use crate::ops::DynArray;

/// Fails as an upload of this shape and dtype would, before the binding has gathered its bytes. The
/// buffer that this tries for stays in the pool for the upload.
pub fn expect_room(device: &Device, shape: &[usize], dtype: DType) -> Result<()> {
    DynArray::imported(device, shape, dtype, |bytes| device.gpu().upload_target(bytes)).map(drop)
}

/// Records that an in-place operator has made `new` from `old`, so that `new` gets the old value
/// back if it proves too large to evaluate.
pub fn note_write(new: &DynArray, old: &DynArray) {
    new.note_write_over(old);
}
