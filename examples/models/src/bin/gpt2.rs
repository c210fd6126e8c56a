//! Continues a text with GPT-2, always by the likeliest token.
//!
//! `cargo run --release --bin gpt2 -- PROMPT [TOKENS] [MODEL]` in `examples/models`. The model is a
//! folder or a name on the hub, by default `distilbert/distilgpt2`.

use std::collections::HashMap;
use std::path::Path;

use wgarray::Prepared;
use wgarray::prelude::*;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;
type Floats = Array<f32>;
/// For each layer, the keys and the values so far: `[2, heads, positions, features]`.
type Caches = Vec<Floats>;
/// The logits, the likeliest token and the caches after some tokens.
type Outcome = (Floats, Array<i32>, Caches);

pub struct Gpt2 {
    /// In the file's own dtype. A cast to `f32` fuses into whatever reads one.
    pub weights: HashMap<String, DynArray>,
    gpu: Device,
    layers: usize,
    heads: usize,
    eps: f64,
}

/// A text that grows by a token at each step.
pub struct Generation {
    /// The scores of all tokens as the next one.
    pub logits: Floats,
    /// The likeliest of those.
    pub token: Array<i32>,
    position: i32,
    caches: Caches,
    step: Prepared<(Array<i32>, i32, Caches), Outcome>,
}

impl Gpt2 {
    pub fn load(gpu: &Device, weights: &Path, config: &Path) -> Result<Gpt2> {
        let text =
            std::fs::read(config).map_err(|error| format!("{}: {error}", config.display()))?;
        let config: serde_json::Value = serde_json::from_slice(&text)?;
        let number = |key: &str| config[key].as_f64().ok_or(format!("GPT-2's config needs {key}"));
        let (layers, heads) = (number("n_layer")? as usize, number("n_head")? as usize);

        let (mut file, mut weights) = (gpu.load_safetensors(weights)?, HashMap::new());
        // Older files also have each layer's causal mask.
        for name in file.names().iter().filter(|name| !name.ends_with(".attn.bias")) {
            weights.insert(name.trim_start_matches("transformer.").into(), file.get_dyn(name)?);
        }
        Ok(Gpt2 { weights, gpu: gpu.clone(), layers, heads, eps: number("layer_norm_epsilon")? })
    }

    /// Reads a prompt, with room for so many `more` tokens.
    pub fn start(&self, prompt: &[i32], more: usize) -> Result<Generation> {
        let places = self.weight("wpe.weight");
        let (room, most, width) = (prompt.len() + more, places.shape()[0], places.shape()[1]);
        if prompt.is_empty() || room > most {
            return Err(format!("the text needs a prompt, and at most {most} tokens in all").into());
        }
        let empty = vec![self.gpu.zeros([2, self.heads, room, width / self.heads]); self.layers];
        let tokens = self.gpu.array(prompt, prompt.len())?;
        let (logits, token, caches) = self.forward(&tokens, &self.gpu.zeros([]), empty);
        let step =
            self.gpu.prepare((&token, 0i32, caches.clone()), |(token, position, caches)| {
                self.forward(&token, &position, caches)
            })?;
        Ok(Generation { logits, token, position: prompt.len() as i32, caches, step })
    }

    /// What follows some tokens, of which the first is at the position `start`.
    fn forward(&self, tokens: &Array<i32>, start: &Array<i32>, mut caches: Caches) -> Outcome {
        let (len, room) = (tokens.shape()[0], caches[0].shape()[2]);
        let positions = start + self.gpu.arange(0, len as i32, 1);
        let is_seen = self.gpu.arange(0, room as i32, 1).less_equal(positions.expand_dims(1));

        let embeddings = self.weight("wte.weight");
        let mut x =
            embeddings.take(tokens, 0) + self.weight("wpe.weight").dynamic_slice(start, len, 0);
        for (layer, cache) in caches.iter_mut().enumerate() {
            let name = |part: &str| format!("h.{layer}.{part}");
            let qkv = self.linear(&self.norm(&x, &name("ln_1")), &name("attn.c_attn"));
            let qkv =
                qkv.reshape([len, 3, self.heads, cache.shape()[3]]).permute_dims([1, 2, 0, 3]);
            cache.dynamic_assign(start, qkv.slice(s![1..]), 2);
            let (q, k, v) = (qkv.slice(s![0]), cache.slice(s![0]), cache.slice(s![1]));
            let heads = q.attention(k, v, Attention::new().mask(&is_seen));
            x += self.linear(&heads.moveaxis(0, 1).reshape(x.shape()), &name("attn.c_proj"));

            let hidden = self.linear(&self.norm(&x, &name("ln_2")), &name("mlp.c_fc")).gelu_tanh();
            x += self.linear(&hidden, &name("mlp.c_proj"));
        }
        let logits = embeddings.matmul(self.norm(&x.slice(s![-1]), "ln_f"));
        let token = logits.argmax(keep(0));
        (logits, token, caches)
    }

    fn linear(&self, x: &Floats, name: &str) -> Floats {
        x.matmul(self.weight(&format!("{name}.weight"))) + self.weight(&format!("{name}.bias"))
    }

    fn norm(&self, x: &Floats, name: &str) -> Floats {
        let gain = self.weight(&format!("{name}.weight"));
        x.layer_norm(-1, self.eps) * gain + self.weight(&format!("{name}.bias"))
    }

    fn weight(&self, name: &str) -> Floats {
        let stored = self.weights.get(name).unwrap_or_else(|| panic!("the model lacks {name}"));
        stored.cast(DType::F32).try_into().expect("it was cast")
    }
}

impl Generation {
    /// Appends `token`. The caches are given up, so the step writes into them.
    pub fn advance(&mut self) -> wgarray::Result<()> {
        let caches = std::mem::take(&mut self.caches);
        (self.logits, self.token, self.caches) =
            self.step.run((&self.token, self.position, caches))?;
        self.position += 1;
        Ok(())
    }
}

#[cfg(not(test))]
fn main() -> Result<()> {
    use tokenizers::{DecodeOptions, EncodeOptions};

    let mut arguments = std::env::args().skip(1);
    let prompt = arguments.next().ok_or("usage: gpt2 PROMPT [TOKENS] [MODEL]")?;
    let more: usize = arguments.next().map_or(Ok(30), |count| count.parse())?;
    let model = arguments.next().unwrap_or("distilbert/distilgpt2".into());

    let file = |name| models::file(&model, name);
    let tokenizer = tokenizers::from_file(file("tokenizer.json")?)?;
    let encoded = tokenizer.encode(&prompt[..], &EncodeOptions::default()).wait()?;
    let mut ids = encoded[0].ids().to_vec();
    let gpt2 = Gpt2::load(&Device::new()?, &file("model.safetensors")?, &file("config.json")?)?;

    let mut text = gpt2.start(&Vec::from_iter(ids.iter().map(|&id| id as i32)), more)?;
    for _ in 0..more {
        ids.push(text.token.item()? as u32);
        text.advance()?;
    }
    println!("{}", tokenizer.decode(&ids, &DecodeOptions::default())?);
    Ok(())
}
