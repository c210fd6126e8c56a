//! Attention, as its plain formula. `lower` finds that formula, whoever has written it.

use crate::dtype::{DType, Kind};
use crate::error::{Error, Result};
use crate::layout::{Axis, Layout, broadcast_shapes};
use crate::ops::elementwise::promote;
use crate::ops::{DynArray, common_device, keep};

const OP: &str = "attention";

/// The options of [`attention`](DynArray::attention).
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let (q, k) = (gpu.zeros::<f32>([3, 8]), gpu.zeros::<f32>([3, 8]));
/// let v = gpu.array(&[2.0f32, 4.0, 9.0], [3, 1])?;
/// assert_eq!(q.attention(&k, &v, Attention::new()).to_vec()?, [5.0; 3]);
/// assert_eq!(q.attention(&k, &v, Attention::new().causal(true)).to_vec()?, [2.0, 3.0, 5.0]);
/// # Ok::<(), wgarray::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Attention {
    scale: Option<f64>,
    mask: Option<DynArray>,
    causal: bool,
}

impl Attention {
    /// No mask, and a scale of 1 over the root of the number of features.
    pub fn new() -> Attention {
        Attention::default()
    }

    /// The factor of each product of a query and a key.
    pub fn scale(self, scale: f64) -> Attention {
        Attention { scale: Some(scale), ..self }
    }

    /// An array that broadcasts to `[.., queries, keys]`. A `bool` one is true where a query sees a
    /// key, and a float one is added to the scores.
    pub fn mask(self, mask: impl AsRef<DynArray>) -> Attention {
        Attention { mask: Some(mask.as_ref().clone()), ..self }
    }

    /// Whether each query sees only the keys up to its own position. The last query is at the last
    /// key, as when new queries follow a cache.
    pub fn causal(self, causal: bool) -> Attention {
        Attention { causal, ..self }
    }
}

impl DynArray {
    /// `softmax(q @ kᵀ * scale + mask) @ v`, for these queries `[.., queries, features]`, keys
    /// `[.., keys, features]` and values `[.., keys, columns]`. The other axes broadcast. A query that
    /// sees no key gives zeros, and 16-bit floats are computed in `f32`.
    #[doc(alias = "scaled_dot_product_attention", alias = "dot_product_attention")]
    pub fn attention(
        &self,
        keys: impl AsRef<DynArray>,
        values: impl AsRef<DynArray>,
        options: Attention,
    ) -> Result<DynArray> {
        let all = [self, keys.as_ref(), values.as_ref()];
        let device = common_device(OP, all.into_iter().chain(&options.mask))?.clone();
        let (scores_shape, features) = shape_of_scores(all.map(DynArray::shape))?;
        let dtype = promote(OP, &all.map(Into::into))?.at_least(Kind::Float);
        if dtype.kind() == Kind::Complex {
            return Err(Error::DType { op: OP, dtype });
        }
        let [q, k, v] = all.map(|x| x.cast(dtype.widened()));

        let scale = options.scale.unwrap_or((features.max(1) as f64).sqrt().recip());
        let mut scores = q.matmul(k.matrix_transpose()?)?.multiply(scale)?;
        let mut may_hide_all = options.mask.is_some();
        if let Some(mask) = options.mask {
            mask.broadcast_view(OP, &scores_shape)?;
            scores = match mask.dtype() {
                DType::Bool => mask.select(scores, f64::NEG_INFINITY)?,
                own if own.kind() == Kind::Float => scores.add(mask.cast(q.dtype()))?,
                own => {
                    let reason = format!("the mask must be bool or floats, not {own}");
                    return Err(Error::invalid(OP, reason));
                }
            };
        }
        if options.causal
            && let [.., queries @ (2..), keys @ (1..)] = scores_shape[..]
        {
            // A key's position, plus the queries after this one.
            let axes = [Axis::new(queries, -1), Axis::new(keys, 1)][..].into();
            let reach = DynArray::iota(&device, Layout { offset: queries as i64 - 1, axes });
            scores = reach.less(keys)?.select(scores, f64::NEG_INFINITY)?;
            may_hide_all |= queries > keys;
        }
        match may_hide_all && scores.size() > 0 {
            true => Ok(guarded_mean(&scores, &v)?.cast(dtype)),
            false => Ok(scores.softmax(-1)?.matmul(v)?.cast(dtype)),
        }
    }
}

/// `softmax(scores) @ values`, but zeros for a row of -∞. `lower` matches these very steps. They have
/// no plain numbers, because `lower` cannot see the value of one.
fn guarded_mean(scores: &DynArray, values: &DynArray) -> Result<DynArray> {
    let most = scores.max(keep(-1))?.stop_gradient();
    let is_blind = most.isinf()?.logical_and(most.signbit()?)?;
    let sees_any = is_blind.logical_not()?.cast(most.dtype());
    // Such a row is shifted by 0 and divided by 1, so that no NaN reaches a gradient.
    let powers = scores.subtract(most.chain(&sees_any)?)?.exp()?;
    let total = powers.sum(keep(-1))?.add(is_blind.cast(most.dtype()))?;
    // Weights of zero would not hide values that are NaN or infinite.
    powers.divide(total)?.matmul(values)?.chain(&sees_any)
}

/// The shape of the scores, and the number of features, if the three shapes fit together.
fn shape_of_scores(shapes: [&[usize]; 3]) -> Result<(Vec<usize>, usize)> {
    match shapes {
        [[q @ .., queries, features], [k @ .., keys, theirs], [v @ .., values, _]]
            if (features, keys) == (theirs, values) =>
        {
            Ok(([&broadcast_shapes(OP, [q, k, v])?, &[*queries, *keys][..]].concat(), *features))
        }
        [q, k, v] => {
            let needed = "[.., queries, features], [.., keys, features] and [.., keys, columns]";
            Err(Error::invalid(OP, format!("shapes {q:?}, {k:?} and {v:?} are not {needed}")))
        }
    }
}
