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
  const [place, velocity, glow] = [home.copy(), orbit(home), gpu.zeros([SIDE, SIDE])];
  gpu.eval(home, place, velocity, glow);

  return {
    state: [home, place, velocity, glow],
    frame({ x, y }, seconds) {
      const toPointer = gpu.subtract(new Complex(x, y), place);
      const force = pull(place.negative(), 0.09).add(pull(toPointer, 0.1));
      const next = velocity.add(force.multiply(DT));

      // A few stars return to the arms, which turn slowly.
      const reborn = rng.bernoulli(0.01, STARS);
      const cradle = home.multiply(new Complex(Math.cos(seconds), Math.sin(seconds)));
      velocity.assign("...", gpu.where(reborn, orbit(cradle), next));
      place.assign("...", gpu.where(reborn, cradle, place.add(next.multiply(DT))));

      // Count the stars in each pixel. A running mean of the counts leaves trails.
      const pixel = cell(place.imag()).multiply(SIDE).add(cell(place.real()));
      const counts = pixel.bincount(SIDE * SIDE).reshape([SIDE, SIDE]);
      const weight = Math.max(0.12, 1 / (1 + 60 * seconds));
      const change = counts.astype("float32").subtract(glow);
      glow.assign("...", glow.add(change.multiply(weight)));
      gpu.eval(place, velocity, glow);

      const light = glow.slice("1:-1, 1:-1");
      light.divide(light.add(0.6)).draw(canvas, { colors: COLORS });
    },
  };
};
