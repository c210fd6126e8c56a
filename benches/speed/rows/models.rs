//! Thin products against a sum over their weights, and the published models of `examples/models`.

#[path = "../../../examples/models/src/bin/gpt2.rs"]
mod gpt2;
#[path = "../../../examples/models/src/bin/resnet.rs"]
mod resnet;

use wgarray::prelude::*;

use super::tasks::{aligned, square};
use crate::check::{Expected, Tolerance};
use crate::common::Result;
use crate::common::job::{Job, Run};
use crate::common::models::{TOKENS, file};
use crate::common::task::{Task, Work, noise};
use crate::rig::Rig;
use crate::row::{Entry, Pace, Row, Side, label};
use crate::{ours, peers, reference};

pub const ONE_ROW: [&str; 2] = ["1 row by weights", "1 row by turned weights"];
pub const GPT2: &str = "distilgpt2, 8 tokens";
pub const RESNET: &str = "ResNet-18";
/// The multiplications in ResNet-18's layers, for an image of 224×224.
const RESNET_PRODUCTS: usize = 1_814_073_344;

pub fn entries(rig: &Rig) -> Vec<Entry<'_>> {
    let mut entries = Vec::new();
    for rows in [1, 4, 16, 32] {
        for (turned, weights) in [(false, "weights"), (true, "turned weights")] {
            let name = format!("{rows} row{} by {weights}", if rows == 1 { "" } else { "s" });
            entries.push(Entry::new(name, move || thin(rig, rows, turned)));
        }
    }
    if file("", "").is_some() {
        entries.extend([Entry::new(GPT2, || tokens(rig)), Entry::new(RESNET, || image(rig))]);
    }
    entries
}

fn thin(rig: &Rig, rows: usize, turned: bool) -> Result<Row> {
    let side = rig.side;
    let (left, right) = (noise(0, rows * side), noise(1, side * side));
    let (x, mut w) = (rig.gpu.array(&left, [rows, side])?, rig.gpu.array(&right, [side, side])?);
    if turned {
        w = rig.gpu.array(&w.t().to_vec()?, [side, side])?.t();
    }
    let sum = Side { label: label::WEIGHTS, ..aligned(rig, &square(Work::Sum, side))? };
    let expected = reference::products(&left, &right, [1, rows, side, side]);
    Ok(Row::new(&[rows, side, side], ours::formula(move || Ok(x.matmul(&w))), expected)
        .against([sum]))
}

/// The steps after a prompt, in each of which the host reads the new token.
fn tokens(rig: &Rig) -> Result<Row> {
    let file = |name| file("gpt2", name).expect("the models are there");
    let mut known = rig.gpu.load_safetensors(file("expected.safetensors"))?;
    let (tokens, logits) = (known.get::<i32>("tokens")?.to_vec()?, known.get::<f64>("logits")?);
    let prompt = tokens[..tokens.len() - logits.shape()[0]].to_vec();
    let expected = Expected::whole(logits.slice(s![TOKENS]).to_vec()?, Tolerance::Typical(1e-4));

    let model = gpt2::Gpt2::load(&rig.gpu, &file("model.safetensors"), &file("config.json"));
    let model = model.map_err(|error| error.to_string())?;
    // A step reads only one row of the positions' table.
    let read = model.weights.iter().filter(|weight| weight.0 != "wpe.weight");
    let weights = read.map(|weight| weight.1.size() as usize).sum::<usize>();
    let job: Job = Box::new(move || {
        let mut text = model.start(&prompt, TOKENS).map_err(|error| error.to_string())?;
        text.token.item()?;
        let steps = || {
            (0..TOKENS)
                .try_for_each(|_| text.advance().and_then(|()| text.token.item().map(drop)))?;
            Ok(text.logits.into())
        };
        Run::of(steps, ours::sample)
    });
    let all = Task { work: Work::Sum, shape: vec![weights], offset: 0 };
    let sum = Side { label: label::WEIGHTS, ..aligned(rig, &all)? }.doing(1, TOKENS);
    Ok(beside(
        rig,
        Work::Gpt2,
        Row::new(&[weights], job, expected.clone()).against([sum]),
        &expected,
    ))
}

fn image(rig: &Rig) -> Result<Row> {
    let file = |name| file("resnet", name).expect("the models are there");
    let mut known = rig.gpu.load_safetensors(file("expected.safetensors"))?;
    let expected = Expected::whole(known.get::<f64>("logits")?.to_vec()?, Tolerance::Typical(1e-4));
    let (model, images) =
        (resnet::ResNet::load(&rig.gpu, &file("model.safetensors"))?, known.get("images")?);
    let (shape, logits) =
        (images.shape().to_vec(), rig.gpu.prepare(&images, |x| model.logits(&x))?);

    let side = rig.side / 4;
    let matmul = Side { label: label::EQUAL_MATMUL, ..aligned(rig, &square(Work::Matmul, side))? };
    let row = Row::new(&shape, ours::formula(move || logits.run(&images)), expected.clone());
    Ok(beside(
        rig,
        Work::ResNet,
        row.against([matmul.doing(side.pow(3), RESNET_PRODUCTS)]),
        &expected,
    ))
}

fn beside(rig: &Rig, work: Work, row: Row, expected: &Expected) -> Row {
    let task = Task { work, shape: vec![1], offset: 0 };
    row.against(peers::sides(rig, &task, expected, Pace::Rationed))
}
