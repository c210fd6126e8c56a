// oxlint-disable no-unsafe-declaration-merging -- the static block defines the merged method

// Functions that are recorded once and run many times. Examples and the page's function go in, and
// each run takes and gives trees.

import { withCall } from "./call.js";
import type { Device } from "./device.js";
import { isDType } from "./elements.js";
import { Draft, type Handle, type PreparedHandle } from "./generated/core.js";
import type { DType } from "./generated/operations.js";
import { defineDisposal } from "./methods.js";
import { NDArray } from "./ndarray.js";
import { defaultDType, type Item } from "./nested.js";
import { Rng } from "./random.js";
import { Float } from "./scalars.js";
import { disposed, scope, track, untrack } from "./scope.js";
import { checkFunctions, share, trace } from "./traced.js";
import { ARRAY, flatten, GENERATOR, Leaf, NUMBER, structureOf, unflatten } from "./tree.js";
import type { Structure } from "./tree.js";
import type { Scalar } from "./types.js";

/**
 * Arrays, numbers and generators, in lists and plain objects. A dtype stands for a number of that
 * dtype, and a plain `number` is a float32.
 */
export type Examples<T> = (readonly [] | object) & {
  readonly [K in keyof T]: NDArray | Scalar | DType | Rng | Examples<T[K]>;
};

/** What a function gets for its examples: each number is an array with no axes. */
export type Placeholders<T> = {
  -readonly [K in keyof T]: T[K] extends Rng
    ? Rng
    : T[K] extends NDArray | Scalar | DType
      ? NDArray
      : Placeholders<T[K]>;
};

/** What a run takes in place of the examples. */
export type Inputs<T> = {
  -readonly [K in keyof T]: T[K] extends NDArray | Rng
    ? T[K]
    : T[K] extends Scalar | DType
      ? Scalar
      : Readonly<Inputs<T[K]>>;
};

type Example = NDArray | Scalar | DType | Rng;

const KINDS = [ARRAY, NUMBER, new Leaf("a dtype", isDType), GENERATOR];
/** The uint32 words in a generator's state. */
const STATE_WORDS = 4;

// oxlint-disable-next-line no-unused-vars -- merged declarations need the same parameters
export interface Prepared<A extends readonly unknown[], R> extends Disposable {}

/**
 * A function that `gpu.prepare` has scheduled and compiled. It keeps its scratch memory and what it
 * captured. Like an array, it ends with `dispose`, `using` or its scope.
 */
export class Prepared<A extends readonly unknown[], R> {
  readonly #device: Device;
  readonly #arguments: Structure;
  #results: Structure | undefined;
  #resultCount = 0;
  /** The positions, among the module's arguments, of the arrays that the function assigns to. */
  readonly #assigned: number[] = [];
  /** The draws that a run makes from each generator among the arguments. */
  #draws: number[] = [];
  #handle: PreparedHandle | undefined;

  static {
    defineDisposal(this);
  }

  /** @internal */
  constructor(device: Device, examples: readonly unknown[], f: (...args: any) => unknown) {
    const op = "prepare";
    if (!Array.isArray(examples)) throw new TypeError(`${op}: the examples must be a list`);
    checkFunctions(op, 1, [f]);
    const structure = structureOf(op, "examples", examples, KINDS);
    const leaves = flatten<Example>(op, "examples", structure, examples);
    const kind = (leaf: Example) => [ARRAY, GENERATOR].find(({ fits }) => fits(leaf)) ?? NUMBER;
    this.#device = device;
    this.#arguments = unflatten(structure, leaves.map(kind)) as Structure;

    const draft = new Draft(device.core);
    let results;
    try {
      results = scope(() => share(this.#record(draft, leaves, f)));
    } catch (error) {
      draft.free();
      throw error;
    }
    this.#handle = draft.finish(results, Uint32Array.from(this.#assigned));
    track(this);
  }

  /** Calls `f`, and returns the arguments that it assigned to, and then its results. */
  #record(draft: Draft, examples: Example[], f: (...args: any) => unknown): NDArray[] {
    const op = "prepare";
    const made: [NDArray, Handle][] = [];
    const wrap = (handle: Handle) => {
      const array = NDArray.wrap(this.#device, handle);
      made.push([array, handle]);
      return array;
    };
    const arrays = new Set<NDArray>();
    const placeholders = examples.map((example) => {
      if (example instanceof Rng) {
        const words = Array.from({ length: STATE_WORDS }, () => wrap(draft.number("uint32")));
        return new Rng(this.#device, words);
      }
      if (!(example instanceof NDArray)) return wrap(draft.number(dtypeOf(example)));
      if (example.device !== this.#device) throw new Error(`${op}: an array is on another device`);
      const array = wrap(draft.array(example.handle(op)));
      arrays.add(array);
      return array;
    });

    const result = trace(op, f, unflatten(this.#arguments, placeholders) as unknown[]);
    this.#draws = placeholders.filter(GENERATOR.fits).map((rng) => rng.draws);
    const assigned = made.filter(([array, handle], n) => {
      const isAssigned = arrays.has(array) && array.wasAssigned(handle);
      if (isAssigned) this.#assigned.push(n);
      return isAssigned;
    });
    this.#results = result === undefined ? undefined : structureOf(op, "result", result);
    const results = this.#results ? flatten(op, "result", this.#results, result) : [];
    for (const array of results) array.handle(op);
    this.#resultCount = results.length;
    return [...assigned.map(([array]) => array), ...results];
  }

  /**
   * Queues the function's kernels, and returns its results, which are new arrays. An argument that the
   * function assigns to changes, and a generator advances. The work starts at a read, a `draw`, a
   * `write_to`, `check` or `sync`.
   */
  run(...args: A): R {
    const [op, handle] = ["run", this.#handle];
    if (!handle) throw disposed(op, "function");
    const values: unknown[] = [];
    const generators: Rng[] = [];
    for (const leaf of flatten<unknown>(op, "arguments", this.#arguments, args)) {
      if (!(leaf instanceof Rng)) values.push(Object.is(leaf, -0) ? new Float(-0) : leaf);
      else if (generators.includes(leaf)) throw new TypeError(`${op}: a generator is given twice`);
      else {
        generators.push(leaf);
        values.push(...leaf.words(op));
      }
    }
    if (this.#assigned.some((n) => this.#assigned.some((k) => k < n && values[k] === values[n]))) {
      throw new TypeError(
        `${op}: an array is given for two arguments that the function assigns to`,
      );
    }
    withCall(op, values, (call) => handle.run(call));
    for (const n of this.#assigned) handle.replace((values[n] as NDArray).handle(op));
    for (const [n, rng] of generators.entries()) rng.skip(this.#draws[n]!);
    const results = [];
    while (results.length < this.#resultCount) {
      results.push(NDArray.wrap(this.#device, handle.result()));
    }
    return (this.#results && unflatten(this.#results, results)) as R;
  }

  /** Takes the function out of every scope that is running, so that it outlives them. */
  keep(): this {
    untrack(this);
    return this;
  }

  /** Lets go of the function's memory. Results of its runs are unharmed. */
  dispose(): void {
    this.#handle?.free();
    this.#handle = undefined;
  }
}

function dtypeOf(example: Scalar | DType): DType {
  if (typeof example === "string") return example;
  return defaultDType([(example instanceof Float ? example.valueOf() : example) as Item]);
}
