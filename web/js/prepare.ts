// oxlint-disable no-unsafe-declaration-merging -- the static block defines the merged method

// Functions that are recorded once and run many times. Examples and the page's function go in, and
// each run takes and gives trees.

import { withCall } from "./call.js";
import type { Device } from "./device.js";
import { isDType } from "./elements.js";
import { Draft, type Handle, type PreparedHandle, type StreamHandle } from "./generated/core.js";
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
 * dtype, and a plain `number` is a float32. A boolean stays a boolean, which can steer an `if`.
 */
export type Examples<T> = (readonly [] | object) & {
  readonly [K in keyof T]: NDArray | Scalar | DType | Rng | Examples<T[K]>;
};

/** What a function gets for its examples: each number is an array with no axes. */
export type Placeholders<T> = {
  -readonly [K in keyof T]: T[K] extends Rng
    ? Rng
    : T[K] extends boolean
      ? boolean
      : T[K] extends NDArray | Scalar | DType
        ? NDArray
        : Placeholders<T[K]>;
};

/** What a run takes in place of the examples. */
export type Inputs<T> = {
  -readonly [K in keyof T]: T[K] extends NDArray | Rng
    ? T[K]
    : T[K] extends boolean
      ? boolean
      : T[K] extends Scalar | DType
        ? Scalar
        : Readonly<Inputs<T[K]>>;
};

type Example = NDArray | Scalar | DType | Rng;
/** The function as it was recorded for one value of each boolean. */
interface Recording {
  handle: PreparedHandle;
  /** The positions, among the arrays and numbers, of the arrays that the function assigns to. */
  assigned: number[];
  results: Structure | undefined;
  resultCount: number;
}

const FLAG = new Leaf("a boolean", (value) => typeof value === "boolean");
/** Each boolean among the examples doubles the number of recordings. */
const MAX_FLAGS = 6;
const KINDS = [ARRAY, NUMBER, new Leaf("a dtype", isDType), GENERATOR];

// oxlint-disable-next-line no-unused-vars -- merged declarations need the same parameters
export interface Prepared<A extends readonly unknown[], R> extends Disposable {}

/**
 * A function that `gpu.prepare` has scheduled and compiled. It keeps what it
 * captured. Like an array, it ends with `dispose`, `using` or its scope.
 */
export class Prepared<A extends readonly unknown[], R> {
  readonly #device: Device;
  readonly #arguments: Structure;
  /** The positions of the booleans among the leaves of the arguments. */
  readonly #flags: number[];
  /**
   * A recording for each combination of the booleans, whose values are the bits of its position. If
   * the function threw for a combination, its run throws that.
   */
  #recordings: (Recording | { error: unknown })[] = [];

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
    const kind = (leaf: Example) =>
      [ARRAY, FLAG, GENERATOR].find(({ fits }) => fits(leaf)) ?? NUMBER;
    this.#device = device;
    this.#arguments = unflatten(structure, leaves.map(kind)) as Structure;
    this.#flags = [...leaves.keys()].filter((n) => FLAG.fits(leaves[n]));
    if (this.#flags.length > MAX_FLAGS) {
      const advice = 'the example "bool" gives an array with no axes, for `where`';
      throw new RangeError(`${op}: takes at most ${MAX_FLAGS} booleans; ${advice}`);
    }

    // All are recorded now, since what `f` captures may later change or be disposed.
    const record = (given: Example[]) => scope(() => this.#record(f, given));
    const [own, first] = [this.#combination(leaves), record(leaves)];
    this.#recordings = Array.from({ length: 2 ** this.#flags.length }, (_, bits) => {
      if (bits === own) return first;
      for (const [bit, n] of this.#flags.entries()) leaves[n] = ((bits >> bit) & 1) === 1;
      try {
        return record(leaves);
      } catch (error) {
        return { error };
      }
    });
    track(this);
  }

  /** The position of the recording for the booleans among some arguments. */
  #combination(leaves: unknown[]): number {
    return this.#flags.reduce((bits, n, bit) => bits | (Number(leaves[n]) << bit), 0);
  }

  /** Calls `f`. The module's results are the arguments that it assigned to, and then its own. */
  #record(f: (...args: any) => unknown, examples: Example[]): Recording {
    const [op, device] = ["prepare", this.#device];
    for (const example of examples.filter(ARRAY.fits)) {
      if (example.device !== device) throw new Error(`${op}: an array is on another device`);
      example.handle(op);
    }
    const draft = new Draft(device.core);
    const made: { array: NDArray; handle: Handle; isArray: boolean }[] = [];
    const placeholders = examples.map((example) => {
      if (typeof example === "boolean") return example;
      if (example instanceof Rng) return new Rng(device, draft.generator());
      const isArray = example instanceof NDArray;
      const handle = isArray ? draft.array(example.handle(op)) : draft.number(dtypeOf(example));
      const array = NDArray.wrap(device, handle);
      made.push({ array, handle, isArray });
      return array;
    });

    let found!: Omit<Recording, "handle">;
    const handle = draft.finish(() => {
      const result = trace(op, f, unflatten(this.#arguments, placeholders) as unknown[]);
      const assigned = made.filter((x) => x.isArray && x.array.wasAssigned(x.handle));
      const results = result === undefined ? undefined : structureOf(op, "result", result);
      const arrays = results ? flatten(op, "result", results, result) : [];
      for (const array of arrays) array.handle(op);
      found = {
        assigned: assigned.map((x) => made.indexOf(x)),
        results,
        resultCount: arrays.length,
      };
      return share([...assigned.map((x) => x.array), ...arrays]);
    });
    handle.set_replaced(Uint32Array.from(found.assigned));
    return { handle, ...found };
  }

  /**
   * Queues the function's kernels, and returns its results, which are new arrays. An argument that the
   * function assigns to changes, and a generator advances. The work starts at a read, a `draw`, a
   * `write_to`, `check` or `sync`.
   */
  run(...args: A): R {
    const op = "run";
    if (this.#recordings.length === 0) throw disposed(op, "function");
    const leaves = flatten<unknown>(op, "arguments", this.#arguments, args);
    const recording = this.#recordings[this.#combination(leaves)]!;
    if ("error" in recording) throw recording.error;
    const { handle, assigned, results, resultCount } = recording;
    const values: unknown[] = [];
    const streams: StreamHandle[] = [];
    for (const [n, leaf] of leaves.entries()) {
      if (this.#flags.includes(n)) continue;
      if (!(leaf instanceof Rng)) values.push(Object.is(leaf, -0) ? new Float(-0) : leaf);
      else if (streams.includes(leaf.stream))
        throw new TypeError(`${op}: a generator is given twice`);
      else streams.push(leaf.stream);
    }
    if (assigned.some((n) => assigned.some((k) => k < n && values[k] === values[n]))) {
      throw new TypeError(
        `${op}: an array is given for two arguments that the function assigns to`,
      );
    }
    withCall(op, [...values, ...streams], (call) => handle.run(call));
    for (const n of assigned) handle.replace((values[n] as NDArray).handle(op));
    const arrays = [];
    while (arrays.length < resultCount) arrays.push(NDArray.wrap(this.#device, handle.result()));
    return (results && unflatten(results, arrays)) as R;
  }

  /** Takes the function out of every scope that is running, so that it outlives them. */
  keep(): this {
    untrack(this);
    return this;
  }

  /** Lets go of the function's memory. Results of its runs are unharmed. */
  dispose(): void {
    for (const recording of this.#recordings) if ("handle" in recording) recording.handle.free();
    this.#recordings = [];
  }
}

function dtypeOf(example: Scalar | DType): DType {
  if (typeof example === "string") return example;
  return defaultDType([(example instanceof Float ? example.valueOf() : example) as Item]);
}
