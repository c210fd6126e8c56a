//! Users' kernels, for `_kernel_call.py`: texts go in once, and each call takes handles to handles.

use std::collections::HashMap;

use pyo3::create_exception;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use wgarray::internal::calls::argument;
use wgarray::{
    Argument, Axes, DynOperand, ElementwiseKernel, Error, RawKernel, ReductionKernel, Scan,
    ScanKernel, keep,
};

use crate::call::value;
use crate::error::raised;
use crate::handle::Handle;
use crate::runtime::run;
use crate::transform::{dtype, handles};

create_exception!(_core, Mistake, PyValueError, "A part, a line, a column and a message.");

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("Mistake", module.py().get_type::<Mistake>())?;
    module.add_class::<Kernel>()
}

/// As [`run`], but a mistake keeps its place, for Python to find in the text that the user wrote.
fn located<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> wgarray::Result<T> + Send,
) -> PyResult<T> {
    run(py, || Ok::<_, Error>(work()))?.map_err(|error| match error {
        Error::Kernel { part, line, column, message, .. } => {
            Mistake::new_err((part, line, column, message))
        }
        other => raised(py, other),
    })
}

enum Kind {
    Elementwise(ElementwiseKernel),
    Reduction(ReductionKernel),
    Scan(ScanKernel),
    Raw(RawKernel),
}

/// A kernel with the dtypes of its placeholders.
#[pyclass(frozen, module = "wgarray._core")]
struct Kernel(Kind);

#[pymethods]
impl Kernel {
    /// The keys of `texts` are the parts of a kernel, as errors name them.
    #[new]
    fn new(
        py: Python<'_>,
        kind: &str,
        name: &str,
        texts: HashMap<String, String>,
        types: Vec<(char, String)>,
        commutative: bool,
    ) -> PyResult<Kernel> {
        let types = types.into_iter().map(|(letter, name)| dtype(name).map(|ty| (letter, ty)));
        let types = types.collect::<Result<Vec<_>, _>>().map_err(|error| raised(py, error))?;
        let text = |part: &str| texts.get(part).map_or("", String::as_str);
        macro_rules! made {
            ($kind:ident, $($part:literal),*) => {{
                let kernel = $kind::new(name, text("signature"), $(text($part)),*)?;
                let kernel = kernel.preamble(text("preamble"));
                types.iter().fold(kernel, |kernel, &(letter, ty)| kernel.with_type(letter, ty))
            }};
            ($kind:ident) => {
                made!($kind, "map expression", "reduce expression", "neutral element")
                    .accumulator(text("accumulator"))
                    .finish(text("final expression"))
            };
        }
        located(py, || {
            Ok(Kernel(match kind {
                "elementwise" => Kind::Elementwise(made!(ElementwiseKernel, "body")),
                "reduction" => Kind::Reduction(made!(ReductionKernel).commutative(commutative)),
                "scan" => Kind::Scan(made!(ScanKernel)),
                _ => Kind::Raw(made!(RawKernel, "source")),
            }))
        })
    }

    /// Each kind of kernel looks only at its own options.
    #[pyo3(signature = (inputs, *, axes=vec![], keepdims=false, exclusive=false, reverse=false, grid=[1; 3]))]
    #[allow(clippy::too_many_arguments)]
    fn call(
        &self,
        py: Python<'_>,
        inputs: &Bound<'_, PyAny>,
        axes: Vec<isize>,
        keepdims: bool,
        exclusive: bool,
        reverse: bool,
        grid: [usize; 3],
    ) -> PyResult<Vec<Handle>> {
        let operand = |input: PyResult<_>| {
            argument("call", "inputs", value(&input?)?).map_err(|error| raised(py, error))
        };
        let inputs: Vec<DynOperand<'_>> =
            inputs.try_iter()?.map(operand).collect::<PyResult<_>>()?;
        let outputs = located(py, || {
            let inputs: Vec<&dyn Argument> = inputs.iter().map(|input| input as _).collect();
            match &self.0 {
                Kind::Elementwise(kernel) => kernel.call(&inputs),
                Kind::Reduction(kernel) => {
                    kernel.call(&inputs, if keepdims { keep(axes) } else { Axes::from(axes) })
                }
                Kind::Scan(kernel) => {
                    kernel.call(&inputs, Scan::along(axes[0]).exclusive(exclusive).reverse(reverse))
                }
                Kind::Raw(kernel) => kernel.call(&inputs, grid),
            }
        });
        outputs.map(handles)
    }
}
