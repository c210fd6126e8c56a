//! A flow without sources, given by its stream function, and the particles that it carries.

use std::f32::consts::TAU;

use wgarray::prelude::*;
use wgarray::{Prepared, Result};

/// The width and the height of the world, whose edges wrap around.
pub const WORLD: [f32; 2] = [16.0, 10.0];
pub const PARTICLES: usize = 6000;
/// The rows and columns of the backdrop.
pub const BACKDROP: [usize; 2] = [150, 240];
/// The seconds of travel that a particle's streak shows.
const STREAK: f32 = 0.15;

type Field = Array<f32>;
/// The x and the y of many points.
type Points = (Field, Field);
type Point = [f32; 2];

pub struct Flow {
    particles: Points,
    carry: Prepared<(Points, f32, f32, Point), (Points, Field)>,
    draw: Prepared<(f32, Point), Field>,
}

impl Flow {
    pub fn new(gpu: &Device) -> Result<Flow> {
        let mut rng = gpu.rng(0);
        let [x, y] = WORLD.map(|len| rng.uniform::<f32>([PARTICLES]) * len);
        let (x, y, origin) = (x.eval()?, y.eval()?, [0.0f32; 2]);
        let carry = gpu
            .prepare(((&x, &y), 0.0f32, 0.0f32, origin), |(points, time, dt, vortex)| {
                carry(points, &time, &dt, &vortex)
            })?;
        let draw = gpu.prepare((0.0f32, origin), |(time, vortex)| {
            let x = gpu.linspace(0.0, WORLD[0], BACKDROP[1]);
            let y = gpu.linspace(WORLD[1], 0.0, BACKDROP[0]).expand_dims(1);
            stream(&x, &y, &time, &vortex).colormap(Colormap::Viridis, [-1.5, 3.5])
        })?;
        Ok(Flow { particles: (x, y), carry, draw })
    }

    /// Moves the particles, and returns their streaks as the x, y and z of two vertices each.
    pub fn step(&mut self, time: f32, dt: f32, vortex: Point) -> Result<Array<f32>> {
        let (x, y) = &self.particles;
        let vertices;
        (self.particles, vertices) = self.carry.run(((x, y), time, dt, vortex))?;
        Ok(vertices)
    }

    /// The stream function, as red, green and blue.
    pub fn backdrop(&self, time: f32, vortex: Point) -> Result<Array<f32>> {
        self.draw.run((time, vortex))
    }
}

/// Travelling waves, and a hill whose slopes make a vortex. The flow follows the contours.
fn stream(x: &Field, y: &Field, time: &Field, [x0, y0]: &[Field; 2]) -> Field {
    let wave = |across: f32, up: f32, speed: f32| {
        (x * (TAU * across / WORLD[0]) + y * (TAU * up / WORLD[1]) + time * speed).sin()
    };
    let hill = (-0.4 * ((x - x0).square() + (y - y0).square())).exp();
    0.6 * wave(2.0, 1.0, 0.3)
        + 0.5 * wave(1.0, -2.0, 0.4)
        + 0.3 * wave(4.0, -1.0, -0.5)
        + 4.0 * hill
}

fn carry((x, y): Points, time: &Field, dt: &Field, vortex: &[Field; 2]) -> Result<(Points, Field)> {
    let (along_x, along_y) = grad((&x, &y), |(x, y)| stream(&x, &y, time, vortex).sum(..))?;
    let (u, v) = (along_y, -along_x);
    let streak = |place: &Field, speed: &Field| stack(&[place, &(place - speed * STREAK)], -1);
    let (xs, ys) = (streak(&x, &u), streak(&y, &v));
    let vertices = stack(&[&xs, &ys, &xs.zeros_like()], -1);
    Ok((((x + u * dt) % WORLD[0], (y + v * dt) % WORLD[1]), vertices))
}
