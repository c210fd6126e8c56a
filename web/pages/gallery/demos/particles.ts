// A galaxy of 60,000 stars, which the pointer pulls apart.
// Places and velocities are complex numbers.

import { Complex, type NDArray } from "wgarray";
import type { Start } from "../demo.js";

const [STARS, SIDE, DT] = [60_000, 512, 1 / 60];
const COLORS = [0x04040f, 0x27206b, 0x8a35a8, 0xe8567a, 0xfdb06b, 0xfff8dc];
const I = new Complex(0, 1);

/** Gravity towards a mass at `offset`, softened so that it stays finite. */
function pull(offset: NDArray, mass: number): NDArray {
  return offset.multiply(mass).divide(offset.abs().square().add(0.02));
}

export const start: Start = (gpu, canvas) => {
  const rng = gpu.rng(1);
  const radius = rng.uniform(STARS).multiply(0.9);
  const arm = rng.integers(0, 2, STARS).astype("float32").multiply(Math.PI);
  const angle = arm.subtract(radius.multiply(7)).add(rng.normal(STARS).pow(3).multiply(0.2));
  const home = angle.multiply(I).exp().multiply(radius);
  const orbit = (at: NDArray) => at.multiply(I).multiply(0.3).divide(at.abs().hypot(0.14));
  const [place, velocity] = [home.copy(), orbit(home)];
  const glow = gpu.zeros([SIDE, SIDE]);
  gpu.eval(home, place, velocity, glow);

  return {
    state: [home, place, velocity, glow],
    frame({ x, y }, seconds) {
      const toPointer = gpu.subtract(new Complex(x, y), place);
      const force = pull(place.negative(), 0.09).add(pull(toPointer, 0.06));
      const faster = velocity.add(force.multiply(DT));

      // A few stars return to the arms, which turn slowly.
      const reborn = rng.bernoulli(0.008, STARS);
      const cradle = home.multiply(new Complex(Math.cos(seconds / 2), Math.sin(seconds / 2)));
      velocity.assign("...", gpu.where(reborn, orbit(cradle), faster));
      place.assign("...", gpu.where(reborn, cradle, place.add(faster.multiply(DT))));

      // Count the stars in each pixel. Those outside gather in a border, which is cut off.
      const cell = (at: NDArray) =>
        at
          .add(1)
          .multiply(SIDE / 2)
          .clip(0, SIDE - 1)
          .astype("int32");
      const pixel = cell(place.imag()).multiply(SIDE).add(cell(place.real()));
      const counts = pixel.bincount(SIDE * SIDE).reshape([SIDE, SIDE]);
      glow.assign("...", glow.multiply(0.88).add(counts.astype("float32")));

      gpu.eval(place, velocity, glow);
      const light = glow.slice("1:-1, 1:-1").divide(Math.min(1 + 60 * seconds, 8));
      light.divide(light.add(0.6)).draw(canvas, { colors: COLORS });
    },
  };
};
