//! `grad` and `vmap`, against the same formulas derived by hand and against Burn's autodiff.

use wgarray::prelude::*;

use super::tasks::row;
use crate::check::{Expected, Tolerance};
use crate::classifier::{Gradient, backpropagate, by_grad, by_hand};
use crate::common::Result;
use crate::common::task::{CLASSIFIER, Input, Task, Work};
use crate::rig::Rig;
use crate::row::{Entry, Row, Side, label};
use crate::{ours, reference};

pub const GRAD_STEPS: &str = "training steps by grad, 784-256-10";

pub fn entries(rig: &Rig) -> Vec<Entry<'_>> {
    let task =
        |batch| Task { work: Work::Classifier, shape: vec![batch, CLASSIFIER[0]], offset: 0 };
    vec![
        Entry::new(GRAD_STEPS, move || {
            row(rig, &task(256), |inputs, expected| {
                let job = ours::classifier_job(&rig.gpu, inputs, by_hand)?;
                Ok(Some(Side::new(label::DERIVED, job, expected.clone())))
            })
        }),
        Entry::new("per-example gradients", move || per_example(rig, &task(32).inputs())),
    ]
}

/// The gradient of each example's loss in the first weights.
fn per_example(rig: &Rig, inputs: &[Input]) -> Result<Row> {
    let ([features, width, _], batch) = (CLASSIFIER, inputs[0].shape[0]);
    let slopes = reference::hidden_slopes(inputs);
    let expected = Expected::sampled(batch * features * width, Tolerance::Typical(1e-4), |i| {
        f64::from(inputs[0].values()[i / width]) * slopes[i / (features * width)][i % width]
    });
    let job = |gradients: Gradient<Array<f32>>| {
        let ([x, labels], network) = ours::classifier_arrays(&rig.gpu, inputs)?;
        Result::Ok(ours::formula(move || gradients(&network, &x, &labels)))
    };
    let mapped = job(|network, x, labels| {
        vmap((x, labels), |(x, label)| by_grad(network, &x, &label).map(|[first, ..]| first))
    })?;
    let derived = job(|network, x, labels| {
        let [_, back, _] = backpropagate(network, x, labels, 1.0);
        Ok(x.expand_dims(2) * back.expand_dims(1))
    })?;
    let derived = Side::new(label::DERIVED, derived, expected.clone());
    Ok(Row::new(&[batch, features, width], mapped, expected).against([derived]))
}
