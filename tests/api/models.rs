//! The code of `examples/models` against NumPy. `scripts/models` makes the files, and runs these.

#[path = "../../examples/models/src/bin/gpt2.rs"]
mod gpt2;
#[path = "../../examples/models/src/bin/resnet.rs"]
mod resnet;

use std::path::{Path, PathBuf};

use crate::device;

type Result = std::result::Result<(), Box<dyn std::error::Error + Send + Sync>>;

fn file(model: &str, name: &str) -> PathBuf {
    Path::new(&std::env::var("MODELS").expect("scripts/models sets MODELS")).join(model).join(name)
}

/// The largest error, relative to the range of the wanted logits.
fn error(got: &[f32], want: &[f64]) -> f64 {
    assert_eq!(got.len(), want.len());
    let range = want.iter().copied().fold(f64::MIN, f64::max)
        - want.iter().copied().fold(f64::MAX, f64::min);
    let errors = got.iter().zip(want).map(|(&got, want)| (f64::from(got) - want).abs() / range);
    errors.max_by(f64::total_cmp).unwrap()
}

#[test]
#[ignore = "needs the files that scripts/models makes"]
fn gpt2_writes_numpys_text_in_few_kernels_and_with_no_copy_of_a_cache() -> Result {
    let (gpu, file) = (device(), |name| file("gpt2", name));
    let mut expected = gpu.load_safetensors(file("expected.safetensors"))?;
    let (tokens, logits) =
        (expected.get::<i32>("tokens")?.to_vec()?, expected.get::<f64>("logits")?);
    let (steps, logits) = (logits.shape()[0], logits.to_vec()?);
    let (prompt, continuation) = tokens.split_at(tokens.len() - steps);

    let model = gpt2::Gpt2::load(&gpu, &file("model.safetensors"), &file("config.json"))?;
    let layers = model.weights.keys().filter(|name| name.ends_with("ln_1.bias")).count() as u64;
    let cache_bytes = 8 * tokens.len() as u64 * model.weights["ln_f.bias"].size();
    let (mut text, mut worst, mut kernels) = (model.start(prompt, steps)?, 0.0, 0);
    for (n, (&token, want)) in
        continuation.iter().zip(logits.chunks(logits.len() / steps)).enumerate()
    {
        assert_eq!(text.token.item()?, token, "token {n}");
        worst = error(&text.logits.to_vec()?, want).max(worst);
        let before = gpu.stats();
        let (advanced, launched) = gpu.launches(|| text.advance());
        advanced?;
        if n > 0 {
            let after = gpu.stats();
            assert_eq!(after.compiles, before.compiles, "token {n}");
            assert!(after.dispatches - before.dispatches <= 9 * layers + 4, "{launched:#}");
            // Only the product that gives the logits may write as much as a cache holds.
            let mut large = launched.kernels.iter().filter(|k| k.bytes_written >= cache_bytes);
            assert!(large.all(|kernel| kernel.name == "matmul"), "{launched:#}");
            kernels = launched.kernels.len();
        }
    }
    println!("GPT-2's logits are within {worst:.1e} of their range, in {kernels} kernels a token");
    assert!(worst < 1e-4);
    Ok(())
}

#[test]
#[ignore = "needs the files that scripts/models makes"]
fn resnet_gives_numpys_logits() -> Result {
    let (gpu, file) = (device(), |name| file("resnet", name));
    let mut expected = gpu.load_safetensors(file("expected.safetensors"))?;
    let logits =
        resnet::ResNet::load(&gpu, &file("model.safetensors"))?.logits(&expected.get("images")?);
    let error = error(&logits.to_vec()?, &expected.get::<f64>("logits")?.to_vec()?);
    println!("ResNet's logits are within {error:.1e} of their range");
    assert!(error < 1e-4);
    Ok(())
}
