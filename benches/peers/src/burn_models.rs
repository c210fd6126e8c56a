//! distilgpt2 and ResNet-18 in Burn, with its own layers and attention.

use std::collections::HashMap;

use burn::prelude::*;
use burn::tensor::ops::{ConvOptions, MaxPoolOptions};
use burn::tensor::{activation, module};
use safetensors::{Dtype, SafeTensors};

use crate::common::Result;
use crate::common::job::Job;
use crate::common::models::{TOKENS, file};
use crate::with_burn::run;

const LAYERS: usize = 6;
const HEADS: usize = 12;
const HEAD: usize = 64;
const EPS: f64 = 1e-5;
/// The embeddings exceed lavapipe's binding, which Burn cannot span, so they are cut after so many rows.
const FIRST_ROWS: usize = 25_600;

/// The `f32` tensors of a file, flat and with their shapes.
struct Weights(HashMap<String, (Tensor<1>, Vec<usize>)>);

impl Weights {
    fn load(device: &Device, model: &str, name: &str) -> Result<Weights> {
        let bytes = std::fs::read(file(model, name).ok_or("MODELS is not set")?)?;
        let tensors = SafeTensors::deserialize(&bytes).map_err(|error| error.to_string())?;
        let mut weights = HashMap::new();
        let mut upload = |name: &str, bytes: &[u8], shape: &[usize]| {
            let values = Vec::from_iter(bytes.as_chunks().0.iter().map(|&x| f32::from_le_bytes(x)));
            let flat = Tensor::from_data(TensorData::new(values, [bytes.len() / 4]), device);
            weights.insert(name.into(), (flat, shape.to_vec()));
        };
        for (name, view) in tensors.iter().filter(|x| x.1.dtype() == Dtype::F32) {
            match (name.trim_start_matches("transformer."), view.shape()) {
                ("wte.weight", &[rows, width]) => {
                    let (first, rest) = view.data().split_at(4 * FIRST_ROWS * width);
                    upload("wte.first", first, &[FIRST_ROWS, width]);
                    upload("wte.rest", rest, &[rows - FIRST_ROWS, width]);
                }
                (name, shape) => upload(name, view.data(), shape),
            }
        }
        Ok(Weights(weights))
    }

    fn get<const D: usize>(&self, layer: &str, part: &str) -> Tensor<D> {
        let (flat, shape) = &self.0[format!("{layer}.{part}").trim_end_matches('.')];
        flat.clone().reshape(Shape::from(shape.clone()))
    }
}

pub fn gpt2(device: Device) -> Result<Job> {
    let w = Weights::load(&device, "gpt2", "model.safetensors")?;
    let bytes = std::fs::read(file("gpt2", "expected.safetensors").ok_or("MODELS is not set")?)?;
    let known = SafeTensors::deserialize(&bytes).map_err(|error| error.to_string())?;
    let [tokens, logits] = ["tokens", "logits"].map(|name| known.tensor(name).expect("it is there"));
    let prompt = &tokens.data().as_chunks().0[..tokens.shape()[0] - logits.shape()[0]];
    let prompt = Vec::from_iter(prompt.iter().map(|&x| i32::from_le_bytes(x) as usize));
    Ok(Box::new(move || {
        let empty = || Tensor::zeros([2, HEADS, prompt.len() + TOKENS, HEAD], &device);
        let (mut caches, mut next) = (Vec::from_iter((0..LAYERS).map(|_| Some(empty()))), 0);
        let mut step = |token, position| {
            let logits = forward(&w, token, position, &mut caches);
            let best = logits.clone().argmax(1).into_data().iter::<i64>().next().expect("a token");
            (logits, best as usize)
        };
        for (position, &token) in prompt.iter().enumerate() {
            next = step(token, position).1;
        }
        run(&device, || {
            let last = prompt.len() + TOKENS - 1;
            (prompt.len()..last).for_each(|position| next = step(next, position).1);
            step(next, last).0
        })
    }))
}

fn forward(w: &Weights, token: usize, at: usize, caches: &mut [Option<Tensor<4>>]) -> Tensor<2> {
    let linear = |x, name: String| module::linear(x, w.get(&name, "weight"), Some(w.get(&name, "bias")));
    let norm = |x, name: String| module::layer_norm(x, w.get(&name, "weight"), Some(w.get(&name, "bias")), EPS);
    let embeddings = ["first", "rest"].map(|part| w.get::<2>("wte", part));
    let embedded = embeddings[token / FIRST_ROWS].clone().narrow(0, token % FIRST_ROWS, 1);
    let mut x = embedded + w.get::<2>("wpe", "weight").narrow(0, at, 1);
    for (layer, slot) in caches.iter_mut().enumerate() {
        let name = |part| format!("h.{layer}.{part}");
        let qkv = linear(norm(x.clone(), name("ln_1")), name("attn.c_attn")).reshape([3, HEADS, 1, HEAD]);
        let cache = slot.take().expect("it is put back");
        let cache = cache.slice_assign([0..2, 0..HEADS, at..at + 1, 0..HEAD], qkv.clone().narrow(0, 1, 2));
        let [k, v] = [0, 1].map(|n| cache.clone().slice([n..n + 1, 0..HEADS, 0..at + 1, 0..HEAD]));
        *slot = Some(cache);
        let heads = module::attention(qkv.narrow(0, 0, 1), k, v, None, None, Default::default());
        x = x + linear(heads.reshape([1, HEADS * HEAD]), name("attn.c_proj"));
        let hidden = activation::gelu_approximate(linear(norm(x.clone(), name("ln_2")), name("mlp.c_fc")));
        x = x + linear(hidden, name("mlp.c_proj"));
    }
    let x = norm(x, "ln_f".into());
    Tensor::cat(embeddings.map(|part| x.clone().matmul(part.transpose())).into(), 1)
}

pub fn resnet(device: Device) -> Result<Job> {
    let w = Weights::load(&device, "resnet", "model.safetensors")?;
    let images = Weights::load(&device, "resnet", "expected.safetensors")?.get::<4>("images", "");
    // Each batch normalisation becomes a scale and a shift, once, as `prepare` makes it.
    let fold = |norm: &str| {
        let scale = w.get::<1>(norm, "weight") / (w.get::<1>(norm, "running_var") + EPS).sqrt();
        let shift = w.get::<1>(norm, "bias") - w.get::<1>(norm, "running_mean") * scale.clone();
        (norm.to_string(), [scale, shift].map(|x| x.reshape([1, -1, 1, 1])))
    };
    let norms: HashMap<String, [Tensor<4>; 2]> =
        w.0.keys().filter_map(|name| name.strip_suffix(".running_var")).map(fold).collect();
    Ok(Box::new(move || {
        let layer = |x, block: &str, conv, norm, stride| {
            let taps = w.get::<4>(&format!("{block}{conv}"), "weight");
            let options = ConvOptions::new([stride; 2], [taps.dims()[3] / 2; 2], [1; 2], 1);
            let [scale, shift] = norms[&format!("{block}{norm}")].clone();
            module::conv2d(x, taps, None, options) * scale + shift
        };
        run(&device, || {
            let x = activation::relu(layer(images.clone(), "", "conv1", "bn1", 2));
            let mut x = module::max_pool2d(x, MaxPoolOptions::new([3; 2]).with_stride([2; 2]).with_padding([1; 2]));
            for n in 0..8 {
                let block = &format!("layer{}.{}.", n / 2 + 1, n % 2);
                let stride = if n > 0 && n % 2 == 0 { 2 } else { 1 };
                let hidden = activation::relu(layer(x.clone(), block, "conv1", "bn1", stride));
                if stride == 2 {
                    x = layer(x, block, "downsample.0", "downsample.1", 2);
                }
                x = activation::relu(layer(hidden, block, "conv2", "bn2", 1) + x);
            }
            let features = module::adaptive_avg_pool2d(x, [1, 1]).reshape([1, -1]);
            module::linear(features, w.get::<2>("fc", "weight").transpose(), Some(w.get("fc", "bias")))
        })
    }))
}
