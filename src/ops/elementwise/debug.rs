//! Finding the operation that first made a NaN or an infinity.

use crate::device::Device;
use crate::dtype::{DType, Kind};
use crate::error::{Error, Result};
use crate::expr::{Function, Reducer};
use crate::graph::View;
use crate::layout::Layout;
use crate::ops::DynArray;
use crate::trace::Primitive;

impl DynArray {
    /// This new result, on the condition that its operation has made no NaN and no infinity out of numbers.
    pub(crate) fn watched(self) -> DynArray {
        let Some(op) = self.node.op() else { return self };
        let Some(name) = culprit(&op.primitive) else { return self };
        let array = |view: &View| DynArray::of_view(&self.device, view.clone());
        let inputs: Vec<_> = op.inputs.iter().map(array).collect();
        let whole = match &op.primitive {
            Primitive::Elementwise(_) => 0,
            Primitive::Call(call) => call.routine.tables.len(),
            _ => inputs.len(),
        };
        self.blamed_on(name, &inputs[..whole], &inputs[whole..])
    }

    /// The result of several operations, which is watched as if it were of one called `name`.
    pub(crate) fn as_one_operation(
        name: &str,
        inputs: &[DynArray],
        compute: impl FnOnce() -> Result<Vec<DynArray>>,
    ) -> Result<Vec<DynArray>> {
        if !inputs[0].device.capabilities().debug_floats {
            return compute();
        }
        let results = DynArray::undisturbed(compute)?;
        Ok(results.into_iter().map(|result| result.blamed_on(name.into(), inputs, &[])).collect())
    }

    /// Runs `work`, whose new arrays are not checked for NaN.
    pub(crate) fn unwatched<T>(device: &Device, work: impl FnOnce() -> T) -> T {
        if device.capabilities().debug_floats { DynArray::undisturbed(work) } else { work() }
    }

    /// An element may inherit from anywhere in `whole`, and from its own place in `each`.
    fn blamed_on(self, name: String, whole: &[DynArray], each: &[DynArray]) -> DynArray {
        let is_small = self.node.bytes() <= self.device.capabilities().max_buffer_bytes;
        if !is_small || self.dtype().kind() < Kind::Float {
            return self;
        }
        // Stored, the result is the same for the checks and for all its readers. The checks are of valid
        // shapes and dtypes.
        self.derived(Primitive::Materialize, []).checks(name, whole, each).unwrap_or(self)
    }

    fn checks(&self, name: String, whole: &[DynArray], each: &[DynArray]) -> Result<DynArray> {
        let inherits = |test: fn(&DynArray) -> Result<DynArray>| {
            let none = DynArray::full(&self.device, [], false, DType::Bool)?;
            let mut found = whole.iter().map(|x| test(x)?.any(..)).chain(each.iter().map(test));
            found.try_fold(none, |any, found| any.logical_or(found?))
        };
        let positions = DynArray::iota(&self.device, Layout::dense(self.shape()));
        // The largest flag is reported, which should be the first position.
        let flag = positions.bitwise_invert()?;
        let is_not_finite: fn(&DynArray) -> _ = |x| x.isfinite()?.logical_not();
        let mut result = self.clone();
        for (what, made, excuse) in [
            ("NaN", self.isnan()?, inherits(DynArray::isnan)?),
            ("an infinity", self.isinf()?, inherits(is_not_finite)?),
        ] {
            let (name, shape) = (name.clone(), self.shape().to_vec());
            let describe = move |flag: u32| Error::NotFinite {
                culprit: name.clone(),
                what,
                position: (!flag).into(),
                shape: shape.clone(),
            };
            let check = made.greater(excuse)?.select(&flag, 0)?.below(1, describe);
            result = result.with_errors_of(&check)?;
        }
        Ok(result)
    }
}

/// The name of an operation that computes, and does not just move, its result.
fn culprit(primitive: &Primitive) -> Option<String> {
    let name = match primitive {
        Primitive::Elementwise(Function::Where | Function::Reinterpret) => return None,
        Primitive::Elementwise(function) => function.name(),
        Primitive::Call(call) | Primitive::Raw(call, _) => &call.routine.name,
        Primitive::Reduce(_) => "a reduction",
        // The neutral element that starts an exclusive scan may be infinite.
        Primitive::Scan { sweep, .. } if !sweep.exclusive => "a scan",
        Primitive::Contract(_) => "a matrix product",
        Primitive::Convolve(..) => "a convolution",
        Primitive::Fourier(_) => "a Fourier transform",
        Primitive::Scatter(_, Some(how)) if how.reducer() == Reducer::Sum => "scatter_add",
        _ => return None,
    };
    Some(name.into())
}
