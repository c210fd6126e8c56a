// A galaxy of 60,000 stars, which the pointer pulls apart.
// Places and velocities are complex numbers.

import { Complex, type NDArray } from "wgarray";
import type { Start } from "../demo.js";

const [STARS, SIDE, DT] = [60_000, 512, 0.025];
const COLORS = [0x04040f, 0x27206b, 0x8a35a8, 0xe8567a, 0xfdb06b, 0xfff8dc];
const I = new Complex(0, 1);

/** Gravity from a mass at `offset`, softened so that it stays finite. */
const pull = (offset: NDArray, mass: number) =>
  offset.multiply(offset.abs().square().add(0.02).reciprocal().multiply(mass));

/** The velocity that keeps a star on a circle. */
const orbit = (place: NDArray) =>
  place.multiply(I).multiply(place.abs().hypot(0.14).reciprocal().multiply(0.3));

/** The row or column of a coordinate. Stars out of sight gather in the outermost. */
function cell(coordinate: NDArray): NDArray {
  const scaled = coordinate.multiply(SIDE / 2).add(SIDE / 2);
  return scaled.clip(0, SIDE - 1).astype("int32");
}

export const start: Start = (gpu, canvas) => {
  const rng = gpu.rng(1);
  const radius = rng.uniform(STARS).multiply(0.9);
  const arm = rng.integers(0, 2, STARS).astype("float32").multiply(Math.PI);
  const stray = rng.normal(STARS).multiply(rng.uniform(STARS)).multiply(0.9);
  const angle = arm.subtract(radius.multiply(7)).add(stray);
  const home = angle.multiply(I).exp().multiply(radius);
  const empty = gpu.zeros([SIDE, SIDE]);
  const state = { place: home.copy(), velocity: orbit(home), glow: empty };

  // The generator is an argument, so that each run makes new draws.
  const step = gpu.prepare([state, rng, I, 0], (stars, random, pointer, seconds) => {
    const { place, velocity, glow } = stars;
    const force = pull(place.negative(), 0.09).add(pull(pointer.subtract(place), 0.1));
    const next = velocity.add(force.multiply(DT));

    // A few stars return to the arms, which turn slowly.
    const reborn = random.bernoulli(0.01, STARS);
    const birthplace = home.multiply(seconds.multiply(I).exp());
    velocity.assign("...", gpu.where(reborn, orbit(birthplace), next));
    place.assign("...", gpu.where(reborn, birthplace, place.add(next.multiply(DT))));

    // Count the stars in each pixel. A running mean of the counts leaves trails.
    const pixel = cell(place.imag()).multiply(SIDE).add(cell(place.real()));
    const counts = pixel.bincount(SIDE * SIDE).reshape([SIDE, SIDE]);
    const weight = seconds.multiply(60).add(1).reciprocal().maximum(0.12);
    const change = counts.astype("float32").subtract(glow);
    glow.assign("...", glow.add(change.multiply(weight)));

    const light = glow.slice("1:-1, 1:-1");
    return light.divide(light.add(0.6));
  });

  return {
    state,
    step,
    frame({ x, y }, seconds) {
      step.run(state, rng, new Complex(x, y), seconds).draw(canvas, { colors: COLORS });
    },
  };
};
