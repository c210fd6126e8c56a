import { describe, isCount } from "./checks.js";
import type { Device } from "./device.js";
import { StreamHandle } from "./generated/core.js";
import type { DType } from "./generated/operations.js";
import type { NDArray } from "./ndarray.js";
import type { Operand, Shape } from "./types.js";

/**
 * A source of random arrays, from `gpu.rng(seed)`. They fuse, and take no memory. One seed gives
 * the same integers and uniform floats on every device, and in Rust. It is not for secrets.
 *
 * A prepared function, the body of a loop or the function of `vmap` may capture a generator. Each
 * run, step or example then draws what it would in a plain loop.
 */
export class Rng {
  readonly #device: Device;
  /** @internal The seed and the count of draws. */
  readonly stream: StreamHandle;

  /** @internal */
  constructor(device: Device, stream: StreamHandle) {
    this.#device = device;
    this.stream = stream;
  }

  /** @internal */
  static seeded(device: Device, seed: number | bigint): Rng {
    const isWhole = typeof seed === "bigint" || Number.isSafeInteger(seed);
    if (isWhole && seed >= 0 && seed < 2 ** 64)
      return new Rng(device, new StreamHandle(BigInt(seed)));
    throw new RangeError(
      `rng: the seed must be an integer from 0 to 2^64 - 1, not ${describe(seed)}`,
    );
  }

  /** Advances the generator by a number of draws. Each call that makes an array is one draw. */
  skip(draws: number): this {
    if (!isCount(draws)) throw new RangeError(`skip: cannot advance by ${describe(draws)} draws`);
    this.stream.advance(BigInt(draws));
    return this;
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

  /**
   * Picks from the integers below a count, as int32, or from an array along `axis`. The weights `p`
   * need not add up to 1, and an item of weight 0 is never picked.
   */
  choice(
    from: number | NDArray,
    size?: Shape,
    options?: { replace?: boolean; p?: NDArray; axis?: number },
  ): NDArray {
    return this.#draw("choice", from, size, options);
  }

  /**
   * Int32 classes with the probabilities `softmax(logits)` along `axis`, by default the last. The
   * other axes broadcast to `size`.
   */
  categorical(logits: NDArray, size?: Shape, axis?: number | { axis?: number }): NDArray {
    return this.#draw("categorical", logits, size, axis);
  }

  /** Gamma-distributed floats. By default the scale is 1, and `size` is the parameters' shape. */
  gamma(shape: Operand, scale?: Operand, size?: Shape, dtype?: DType | { dtype?: DType }): NDArray {
    return this.#draw("random_gamma", shape, scale, size, dtype);
  }

  /** Beta-distributed floats. By default `size` is the parameters' shape. */
  beta(a: Operand, b: Operand, size?: Shape, dtype?: DType | { dtype?: DType }): NDArray {
    return this.#draw("random_beta", a, b, size, dtype);
  }

  /** Floats whose logarithms are normal, by default with a `mean` of 0 and a `sigma` of 1. */
  lognormal(
    mean?: Operand,
    sigma?: Operand,
    size?: Shape,
    dtype?: DType | { dtype?: DType },
  ): NDArray {
    return this.#draw("lognormal", mean, sigma, size, dtype);
  }

  /** Poisson-distributed int32 counts, with a mean `lam` of at most 2e9. */
  poisson(lam: Operand, size?: Shape): NDArray {
    return this.#draw("poisson", lam, size);
  }

  /** The int32 counts of successes in `n` trials, each with probability `p`. */
  binomial(n: Operand, p: Operand, size?: Shape): NDArray {
    return this.#draw("binomial", n, p, size);
  }

  /**
   * `n` scrambled Sobol points of `d` dimensions, at most 1,024. Each draw has its own scramble, so
   * to go on from `start`, make the same draw of a new generator with the same seed.
   */
  sobol(
    n: number,
    d: number,
    options?: { scramble?: boolean; start?: number; dtype?: DType },
  ): NDArray {
    return this.#draw("sobol", n, d, options);
  }

  #draw(name: string, ...args: unknown[]): NDArray {
    // Named arguments count only as the last.
    while (args.length > 0 && args.at(-1) === undefined) args.pop();
    return this.#device.call(name, [this.stream, 0, ...args]) as NDArray;
  }
}
