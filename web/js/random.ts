import type { Device } from "./device.js";
import type { DType } from "./generated/operations.js";
import type { NDArray } from "./ndarray.js";
import type { Shape } from "./types.js";

/**
 * A source of random arrays, from `gpu.rng(seed)`. They fuse, and take no memory. One seed gives
 * the same integers and uniform floats on every device, and in Rust. It is not for secrets.
 */
export class Rng {
  readonly #device: Device;
  readonly #seed: number | bigint;
  #draws = 0;

  /** @internal */
  constructor(device: Device, seed: number | bigint) {
    this.#device = device;
    this.#seed = seed;
  }

  /** Floats from 0 up to but without 1. By default float32. */
  uniform(shape: Shape, dtype?: DType | { dtype?: DType }): NDArray {
    return this.#draw("uniform", shape, dtype);
  }

  /** Normally distributed floats, with mean 0 and standard deviation 1. By default float32. */
  normal(shape: Shape, dtype?: DType | { dtype?: DType }): NDArray {
    return this.#draw("normal", shape, dtype);
  }

  /** Integers from `low` up to but without `high`, each as likely as the others. By default int32. */
  integers(
    low: number | bigint,
    high: number | bigint,
    shape: Shape,
    dtype?: DType | { dtype?: DType },
  ): NDArray {
    return this.#draw("integers", low, high, shape, dtype);
  }

  /** Flags that are each true with `probability`. */
  bernoulli(probability: number, shape: Shape): NDArray {
    return this.#draw("bernoulli", probability, shape);
  }

  /** The int32 integers from 0 up to but without `length`, in a random order. */
  permutation(length: number): NDArray {
    return this.#draw("permutation", length);
  }

  #draw(name: string, ...args: unknown[]): NDArray {
    const array = this.#device.call(name, [this.#seed, this.#draws, ...args]) as NDArray;
    this.#draws++;
    return array;
  }
}
