//! A classifier of two layers, whose gradients come from `grad` or are derived by hand. The
//! benchmark times these functions, and `tests/api/training.rs` counts their work.

use wgarray::Result;
use wgarray::prelude::*;

/// The weights and the bias of each layer.
pub type Network = [Array<f32>; 4];

/// The gradient of the mean cross-entropy, from a network, its inputs and their one-hot labels.
pub type Gradient<G = Network> = fn(&Network, &Array<f32>, &Array<f32>) -> Result<G>;

pub fn logits([w1, b1, w2, b2]: &Network, x: &Array<f32>) -> Array<f32> {
    (x.matmul(w1) + b1).maximum(0.0).matmul(w2) + b2
}

pub fn by_grad(network: &Network, x: &Array<f32>, labels: &Array<f32>) -> Result<Network> {
    grad(network, |network| {
        let logits = logits(&network, x);
        (logits.logsumexp(-1) - (&logits * labels).sum(-1)).mean(..)
    })
}

pub fn by_hand(network: &Network, x: &Array<f32>, labels: &Array<f32>) -> Result<Network> {
    let [hidden, back, error] = backpropagate(network, x, labels, 1.0 / x.shape()[0] as f32);
    Ok([x.t().matmul(&back), back.sum(0), hidden.t().matmul(&error), error.sum(0)])
}

/// The hidden layer, and for each layer the slopes of `scale` times the losses before its activation.
pub fn backpropagate(
    [w1, b1, w2, b2]: &Network,
    x: &Array<f32>,
    labels: &Array<f32>,
    scale: f32,
) -> [Array<f32>; 3] {
    let hidden = (x.matmul(w1) + b1).maximum(0.0);
    let error = ((hidden.matmul(w2) + b2).softmax(1) - labels) * scale;
    let back = hidden.greater(0.0).select(error.matmul(w2.t()), 0.0);
    [hidden, back, error]
}

/// Queues a step of gradient descent.
pub fn step(
    network: &mut Network,
    gradient: Gradient,
    [x, labels]: [&Array<f32>; 2],
    rate: f32,
) -> Result<()> {
    let slopes = gradient(network, x, labels)?;
    network.iter_mut().zip(slopes).for_each(|(weights, slope)| *weights -= slope * rate);
    x.device().eval(&network.each_ref().map(|weights| weights as _))
}
