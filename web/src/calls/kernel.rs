//! Custom kernels as values.

use wgarray::{
    Argument, DType, Device, DynOperand, ElementwiseKernel, ReductionKernel, Result, ScanKernel,
};

pub enum Kernel {
    Elementwise(ElementwiseKernel),
    Reduction(ReductionKernel),
    Scan(ScanKernel),
}

impl Kernel {
    /// `parts` are the name, the signature and the preamble. Then comes a body, or else the map,
    /// reduce and neutral expressions, the accumulator and the finish.
    pub fn new(kind: &str, parts: &[String], commutative: bool) -> Option<Result<Kernel>> {
        Some(match (kind, parts) {
            ("elementwise", [name, signature, preamble, body]) => {
                ElementwiseKernel::new(name, signature, body)
                    .map(|k| Kernel::Elementwise(k.preamble(preamble)))
            }
            (
                "reduction",
                [name, signature, preamble, map, reduce, neutral, accumulator, finish],
            ) => ReductionKernel::new(name, signature, map, reduce, neutral).map(|kernel| {
                let kernel = kernel.preamble(preamble).accumulator(accumulator).finish(finish);
                Kernel::Reduction(kernel.commutative(commutative))
            }),
            ("scan", [name, signature, preamble, map, reduce, neutral, accumulator, finish]) => {
                ScanKernel::new(name, signature, map, reduce, neutral).map(|k| {
                    Kernel::Scan(k.preamble(preamble).accumulator(accumulator).finish(finish))
                })
            }
            _ => return None,
        })
    }

    pub fn with_type(self, placeholder: char, dtype: DType) -> Kernel {
        match self {
            Kernel::Elementwise(kernel) => {
                Kernel::Elementwise(kernel.with_type(placeholder, dtype))
            }
            Kernel::Reduction(kernel) => Kernel::Reduction(kernel.with_type(placeholder, dtype)),
            Kernel::Scan(kernel) => Kernel::Scan(kernel.with_type(placeholder, dtype)),
        }
    }

    pub async fn check(&self, device: &Device, dtypes: &[DType]) -> Result<()> {
        match self {
            Kernel::Elementwise(kernel) => kernel.check(device, dtypes).await,
            Kernel::Reduction(kernel) => kernel.check(device, dtypes).await,
            Kernel::Scan(kernel) => kernel.check(device, dtypes).await,
        }
    }
}

pub(super) fn arguments<'a>(operands: &'a [DynOperand<'_>]) -> Vec<&'a dyn Argument> {
    operands.iter().map(|operand| operand as _).collect()
}
