//! An elementwise kernel with a loop, on a row and a column that broadcast to a picture.

use wgarray::prelude::*;
use wgarray::{ElementwiseKernel, Result};

const LIMIT: u32 = 200;

pub fn run(gpu: &Device) -> Result<()> {
    let escape = ElementwiseKernel::new(
        "escape",
        "re: f32, im: f32, limit: u32 -> steps: u32",
        "var z = vec2f();
         while steps < limit && dot(z, z) <= 4.0 {
             z = vec2f(z.x * z.x - z.y * z.y + re, 2.0 * z.x * z.y + im);
             steps++;
         }",
    )?;
    let (re, im) = (gpu.linspace::<f32>(-2.1, 0.6, 72), gpu.linspace::<f32>(-1.1, 1.1, 23));
    let steps: Array<u32> = escape.call(&[&re, &im.expand_dims(1), &LIMIT])?;

    let (steps, re, im) = (steps.to_vec()?, re.to_vec()?, im.to_vec()?);
    for row in steps.chunks(re.len()) {
        let shade = |&steps: &u32| char::from(b"  .:+**@"[steps.ilog2() as usize]);
        println!("{}", row.iter().map(shade).collect::<String>());
    }
    let points = im.iter().flat_map(|&im| re.iter().map(move |&re| Complex::new(re, im)));
    for (c, &got) in points.zip(&steps) {
        let orbit = std::iter::successors(Some(Complex::new(0f32, 0.0)), |z| Some(z * z + c));
        let want = orbit.take(LIMIT as usize).take_while(|z| z.norm_sqr() <= 4.0).count() as u32;
        // A long orbit near the edge depends on how each step is rounded.
        assert!(got == want || got.min(want) > 40, "{c} takes {want} steps, not {got}");
    }
    Ok(())
}
