//! Says what a photo shows, with a ResNet of basic blocks: ResNet-18 or ResNet-34.
//!
//! `cargo run --release --bin resnet -- PHOTO [MODEL]` in `examples/models`. The model is a folder or
//! a name on the hub, by default `timm/resnet18.a1_in1k`.

use std::collections::HashMap;
use std::path::Path;

use wgarray::prelude::*;

type Floats = Array<f32>;

/// What batch normalisation adds to each variance.
const EPS: f32 = 1e-5;

pub struct ResNet {
    /// In the file's own dtype. A cast to `f32` fuses into whatever reads one.
    weights: HashMap<String, DynArray>,
}

impl ResNet {
    pub fn load(gpu: &Device, weights: &Path) -> wgarray::Result<ResNet> {
        let mut file = gpu.load_safetensors(weights)?;
        let weights = file.names().into_iter().map(|name| Ok((name.clone(), file.get_dyn(&name)?)));
        Ok(ResNet { weights: weights.collect::<wgarray::Result<_>>()? })
    }

    /// The scores of each class, for normalised images `[batch, 3, height, width]`.
    pub fn logits(&self, images: &Floats) -> Floats {
        let x = self.layer(images, "conv1", "bn1", 2).maximum(0.0);
        // No element is negative, so zeros around the edge change no maximum.
        let padded = x.pad(&[[0, 0], [0, 0], [1, 1], [1, 1]], Pad::Constant(0.0));
        let mut x =
            padded.sliding_window_view(Windows::new([3, 3]).axes([2, 3]).step(2)).max([4, 5]);
        for stage in 1..=4 {
            let names = (0..).map(|n| format!("layer{stage}.{n}"));
            let blocks = names.take_while(|name| self.has(&format!("{name}.conv1")));
            x = blocks.fold(x, |x, name| self.block(&x, &name));
        }
        x.mean([2, 3]).matmul(self.weight("fc.weight").t()) + self.weight("fc.bias")
    }

    /// Two layers beside a shortcut. A block whose shortcut is a layer halves the image.
    fn block(&self, x: &Floats, block: &str) -> Floats {
        let layer = |x, conv: &str, norm: &str, stride| {
            self.layer(x, &format!("{block}.{conv}"), &format!("{block}.{norm}"), stride)
        };
        let (shortcut, stride) = match self.has(&format!("{block}.downsample.0")) {
            true => (layer(x, "downsample.0", "downsample.1", 2), 2),
            false => (x.clone(), 1),
        };
        let hidden = layer(x, "conv1", "bn1", stride).maximum(0.0);
        (layer(&hidden, "conv2", "bn2", 1) + shortcut).maximum(0.0)
    }

    /// A convolution and its batch normalisation, which fuses into the convolution's kernel.
    fn layer(&self, x: &Floats, conv: &str, norm: &str, stride: usize) -> Floats {
        let taps = self.weight(&format!("{conv}.weight"));
        let y = x.conv(&taps, Conv::new().stride(stride).padding(taps.shape()[3] / 2));
        let part = |name: &str| self.weight(&format!("{norm}.{name}")).reshape([-1, 1, 1]);
        let scale = part("weight") / (part("running_var") + EPS).sqrt();
        y * &scale + (part("bias") - part("running_mean") * &scale)
    }

    fn has(&self, layer: &str) -> bool {
        self.weights.contains_key(&format!("{layer}.weight"))
    }

    fn weight(&self, name: &str) -> Floats {
        let stored = self.weights.get(name).unwrap_or_else(|| panic!("the model lacks {name}"));
        stored.cast(DType::F32).try_into().expect("it was cast")
    }
}

#[cfg(not(test))]
fn main() -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    const SIDE: u32 = 224;
    /// ImageNet's red, green and blue.
    const MEAN: [f32; 3] = [0.485, 0.456, 0.406];
    const DEVIATION: [f32; 3] = [0.229, 0.224, 0.225];
    /// timm's models come without the names of ImageNet's classes, which this one's config has.
    const WITH_NAMES: &str = "microsoft/resnet-50";

    let mut arguments = std::env::args().skip(1);
    let photo = arguments.next().ok_or("usage: resnet PHOTO [MODEL]")?;
    let model = arguments.next().unwrap_or("timm/resnet18.a1_in1k".into());
    let photo = image::open(&photo).map_err(|error| format!("{photo}: {error}"))?;
    let square = photo.resize_to_fill(SIDE, SIDE, image::imageops::CatmullRom).into_rgb8();

    let gpu = Device::new()?;
    let pixels = gpu.array(square.as_raw(), [1, SIDE as usize, SIDE as usize, 3])?.cast::<f32>();
    let images = (pixels / 255.0 - gpu.array(&MEAN, 3)?) / gpu.array(&DEVIATION, 3)?;
    let resnet = ResNet::load(&gpu, &models::file(&model, "model.safetensors")?)?;
    let (chances, classes) = resnet.logits(&images.moveaxis(3, 1)).softmax(1).top_k(5, 1);

    let config =
        models::file(if Path::new(&model).is_dir() { &model } else { WITH_NAMES }, "config.json")?;
    let config: serde_json::Value = serde_json::from_slice(&std::fs::read(config)?)?;
    for (chance, class) in chances.to_vec()?.into_iter().zip(classes.to_vec()?) {
        let name = config["id2label"][class.to_string()].as_str().unwrap_or_default();
        println!("{:5.1}%  class {class:3}  {name}", 100.0 * chance);
    }
    Ok(())
}
