//! Finding the operation that first made a NaN or an infinity.

use super::DynArray;
use crate::dtype::Kind as DTypeKind;
use crate::error::{Error, Result};
use crate::expr::{Function, Method};
use crate::graph::{Kind, Op, View};
use crate::layout::Layout;

impl DynArray {
    /// This new result, on the condition that its operation has made neither out of numbers.
    pub(super) fn watched(self) -> DynArray {
        let is_small = self.node.bytes() <= self.device.capabilities().max_binding_bytes;
        let op = self.node.op().filter(|_| is_small && self.dtype().kind() >= DTypeKind::Float);
        // The checks are of valid shapes and dtypes.
        op.and_then(|op| self.watching(&op, culprit(&op.kind)?).ok()).unwrap_or(self)
    }

    fn watching(&self, op: &Op, name: String) -> Result<DynArray> {
        let tables = op.kind.tables();
        let inherits = |test: fn(&DynArray) -> Result<DynArray>| {
            let none = DynArray::full(&self.device, [], false, crate::dtype::DType::Bool)?;
            op.inputs.iter().enumerate().try_fold(none, |any, (n, view): (_, &View)| {
                let found = test(&DynArray::of_view(&self.device, view.dtype(), view.clone()))?;
                let is_elementwise = n >= tables && !matches!(op.kind, Kind::Core(..));
                any.logical_or(if is_elementwise { found } else { found.any(..)? })
            })
        };
        let positions = DynArray::positions(&self.device, Layout::dense(self.shape()));
        // The largest complaint is reported, which should be the first position.
        let complaint = positions.bitwise_invert()?;
        let is_not_finite: fn(&DynArray) -> _ = |x| x.isfinite()?.logical_not();
        let mut result = self.clone();
        for (what, made, excuse) in [
            ("NaN", self.isnan()?, inherits(DynArray::isnan)?),
            ("an infinity", self.isinf()?, inherits(is_not_finite)?),
        ] {
            let (name, shape) = (name.clone(), self.shape().to_vec());
            let describe = move |complaint: u32| Error::NotFinite {
                culprit: name.clone(),
                what,
                position: (!complaint).into(),
                shape: shape.clone(),
            };
            let check = made.greater(excuse)?.select(&complaint, 0)?.below(1, describe);
            result = check.select(&result, &result)?;
        }
        Ok(result)
    }
}

/// The name of an operation that computes, and does not just move, its result.
fn culprit(kind: &Kind) -> Option<String> {
    Some(match kind {
        Kind::Map(Function::Where | Function::Reinterpret) => return None,
        Kind::Map(function) => function.name().into(),
        Kind::Call(call, _) => call.routine.name.clone(),
        Kind::Core(method, _) => match &**method {
            // The neutral element may be infinite.
            Method::Scan(_, sweep) if sweep.exclusive => return None,
            Method::Reduce(_) => "a reduction".into(),
            Method::Scan(..) => "a scan".into(),
            Method::Product => "a matrix product".into(),
            Method::Fourier(_) => "a Fourier transform".into(),
            Method::Raw(call, _) => call.routine.name.clone(),
            Method::Sort(_) | Method::Tally(_) => return None,
        },
        _ => return None,
    })
}
