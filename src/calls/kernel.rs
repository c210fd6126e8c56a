//! One type for every kind of custom kernel. A binding defines a kernel, and passes it as a value
//! to the operation `call`.

use crate::custom::{ElementwiseKernel, RawKernel, ReductionKernel, ScanKernel};
use crate::device::Device;
use crate::dtype::DType;
use crate::error::Result;

/// A custom kernel of any kind.
pub enum Kernel {
    /// A kernel that maps each element.
    Elementwise(ElementwiseKernel),
    /// A kernel that folds some axes.
    Reduction(ReductionKernel),
    /// A kernel that keeps the running fold along an axis.
    Scan(ScanKernel),
    /// A whole compute shader.
    Raw(RawKernel),
}

impl Kernel {
    /// The kernel with `dtype` fixed for a type placeholder of its signature.
    pub fn with_type(self, placeholder: char, dtype: DType) -> Kernel {
        match self {
            Kernel::Elementwise(kernel) => {
                Kernel::Elementwise(kernel.with_type(placeholder, dtype))
            }
            Kernel::Reduction(kernel) => Kernel::Reduction(kernel.with_type(placeholder, dtype)),
            Kernel::Scan(kernel) => Kernel::Scan(kernel.with_type(placeholder, dtype)),
            Kernel::Raw(kernel) => Kernel::Raw(kernel.with_type(placeholder, dtype)),
        }
    }

    /// Looks for mistakes in the kernel's WGSL, with `dtypes` for its type placeholders.
    pub async fn check(&self, device: &Device, dtypes: &[DType]) -> Result<()> {
        match self {
            Kernel::Elementwise(kernel) => kernel.check(device, dtypes).await,
            Kernel::Reduction(kernel) => kernel.check(device, dtypes).await,
            Kernel::Scan(kernel) => kernel.check(device, dtypes).await,
            Kernel::Raw(kernel) => kernel.check(device, dtypes).await,
        }
    }
}
