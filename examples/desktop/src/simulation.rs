//! The Gray-Scott model: chemical `v` feeds on chemical `u`, and both diffuse over a torus.

use wgarray::prelude::*;
use wgarray::{Prepared, Result};

#[derive(Clone, Copy)]
pub struct Preset {
    pub name: &'static str,
    feed: f32,
    kill: f32,
}

pub const PRESETS: [Preset; 5] = [
    Preset { name: "coral", feed: 0.0545, kill: 0.062 },
    Preset { name: "mitosis", feed: 0.0367, kill: 0.0649 },
    Preset { name: "maze", feed: 0.029, kill: 0.057 },
    Preset { name: "holes", feed: 0.039, kill: 0.058 },
    Preset { name: "waves", feed: 0.014, kill: 0.047 },
];

/// Colours at even steps of `v`, from none to the most.
const PALETTE: [[f32; 3]; 5] = [
    [0.02, 0.04, 0.12],
    [0.03, 0.25, 0.40],
    [0.10, 0.62, 0.62],
    [0.98, 0.50, 0.32],
    [1.00, 0.88, 0.62],
];

type Field = Array<f32>;
type Chemicals = (Field, Field);
/// A row and a column.
pub type Point = [f32; 2];

pub struct Simulation {
    u: Field,
    v: Field,
    react: Prepared<(Field, Field, f32, f32), Chemicals>,
    brush: Prepared<(Field, Field, Point, Point, f32), Chemicals>,
    shade: Prepared<Field, Field>,
}

impl Simulation {
    pub fn empty(gpu: &Device, shape: [usize; 2]) -> Result<Simulation> {
        Simulation::new(gpu.ones(shape), gpu.zeros(shape))
    }

    /// Starts from specks of `v` at random places.
    pub fn seeded(gpu: &Device, shape: [usize; 2], seed: u64) -> Result<Simulation> {
        const SPECK: usize = 8;
        let coarse = gpu.rng(seed).bernoulli(0.015, shape.map(|len| len.div_ceil(SPECK)));
        let specks = coarse.repeat(SPECK, 0).repeat(SPECK, 1).slice(s![..shape[0], ..shape[1]]);
        Simulation::new(specks.select(0.5, 1.0), specks.select(0.3, 0.0))
    }

    /// The same chemicals, cropped or repeated to fill another shape.
    pub fn resized(&self, [height, width]: [usize; 2]) -> Result<Simulation> {
        let fit = |field: &Field| {
            field.pad(&[[0, height], [0, width]], Pad::Wrap).slice(s![..height, ..width])
        };
        Simulation::new(fit(&self.u), fit(&self.v))
    }

    fn new(u: Field, v: Field) -> Result<Simulation> {
        let (u, v) = (u.eval()?, v.eval()?);
        let gpu = u.device();
        let palette = gpu.array(PALETTE.as_flattened(), [PALETTE.len(), 3])?;
        let origin: Point = [0.0; 2];
        Ok(Simulation {
            react: gpu.prepare((&u, &v, 0.0f32, 0.0f32), |(u, v, feed, kill)| {
                react(&u, &v, &feed, &kill)
            })?,
            brush: gpu.prepare((&u, &v, origin, origin, 0.0f32), |(u, v, from, to, ink)| {
                let touched = distance_to_segment(&u, from, to).less(14.0 - 8.0 * &ink);
                (touched.select(1.0 - 0.5 * &ink, u), touched.select(0.3 * ink, v))
            })?,
            shade: gpu.prepare(&v, |v| shade(&v, &palette))?,
            u,
            v,
        })
    }

    pub fn shape(&self) -> [usize; 2] {
        [self.u.shape()[0], self.u.shape()[1]]
    }

    pub fn step(&mut self, Preset { feed, kill, .. }: Preset) -> Result<()> {
        (self.u, self.v) = self.react.run((&self.u, &self.v, feed, kill))?;
        Ok(())
    }

    /// Paints a line where `ink` is 1, and erases a wider one where it is 0.
    pub fn stroke(&mut self, from: Point, to: Point, ink: f32) -> Result<()> {
        (self.u, self.v) = self.brush.run((&self.u, &self.v, from, to, ink))?;
        Ok(())
    }

    /// Red, green and blue for each cell.
    pub fn picture(&self) -> Result<Array<f32>> {
        self.shade.run(&self.v)
    }
}

fn react(u: &Field, v: &Field, feed: &Field, kill: &Field) -> Chemicals {
    let laplacian =
        |a: &Field| a.roll(1, 0) + a.roll(-1, 0) + a.roll(1, 1) + a.roll(-1, 1) - 4.0 * a;
    let reaction = u * v * v;
    (
        u + 0.21 * laplacian(u) - &reaction + feed * (1.0 - u),
        v + 0.105 * laplacian(v) + &reaction - (feed + kill) * v,
    )
}

fn distance_to_segment(grid: &Field, [y0, x0]: [Field; 2], [y1, x1]: [Field; 2]) -> Field {
    let axis = |k: usize| grid.device().arange(0.0, grid.shape()[k] as f32, 1.0);
    let (y, x) = (axis(0).expand_dims(1) - &y0, axis(1) - &x0);
    let (dy, dx) = (y1 - y0, x1 - x0);
    let along = ((&y * &dy + &x * &dx) / (dy.square() + dx.square() + 1e-6)).clip(0.0, 1.0);
    (y - &along * dy).hypot(x - &along * dx)
}

/// Colours `v`, and lights it from the top left as if it were a height.
fn shade(v: &Field, palette: &Array<f32>) -> Array<f32> {
    let slope = |axis: isize| 7.0 * (v.roll(-1, axis) - v.roll(1, axis));
    let (dy, dx) = (slope(0), slope(1));
    let length = (dy.square() + dx.square() + 1.0).sqrt();
    let facing = |[y, x, z]: [f32; 3]| ((y * &dy + x * &dx + z) / &length).maximum(0.0);
    let diffuse = 0.3 + 0.85 * facing([0.5, 0.5, 0.707]);
    let gloss = 0.45 * facing([0.33, 0.33, 0.884]).square().square().square().square().square();

    v.colormap(palette, [0.0, 0.38]) * diffuse.expand_dims(-1) + gloss.expand_dims(-1)
}
