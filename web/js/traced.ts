// Carries a transformation into the WebAssembly module, for `transform.ts` and `loops.ts`. Trees
// become flat lists of handles, and the page's functions become functions of such lists.

import { describe, isSynchronous } from "./checks.js";
import type { Device } from "./device.js";
import { transform, type Handle } from "./generated/core.js";
import { NDArray } from "./ndarray.js";
import { scope, tracing } from "./scope.js";
import { ARRAY, flatten, structureOf, unflatten, type Structure } from "./tree.js";

/** A function of the page's. */
type Closure = (...trees: any[]) => unknown;
/** @internal A function as the module calls it. Each side gives up the handles that it passes. */
export type Callback = (lists: Handle[][]) => Handle[];

/** @internal One call of the transformation `op`, of a function `f` of one tree. */
export class Traced {
  readonly op: string;
  readonly input: Trees;
  readonly output: Trees;
  readonly #args: NDArray[];
  readonly #f: Callback;

  /** `what` is the tree's name in errors. */
  constructor(op: string, what: string, tree: unknown, f: Closure) {
    [this.op, this.input, this.output] = [op, new Trees(op), new Trees(op)];
    this.#args = this.input.arrays(what, tree);
    this.#f = callback(op, f, [this.input], this.output);
  }

  /** Traces the functions. The caller must wrap every handle of the reply. */
  run<Reply = Handle[]>(more: { tangents?: NDArray[]; second?: Callback } = {}): Reply {
    const { tangents = [], second = this.#f } = more;
    return transform(this.op, share(this.#args), share(tangents), this.#f, second, 0);
  }
}

/** @internal Trees of one structure, such as a function's arguments and their tangents. */
export class Trees {
  readonly #op: string;
  #structure: Structure | undefined;
  #device: Device | undefined;

  constructor(op: string) {
    this.#op = op;
  }

  /** The arrays of a tree, named `what` in errors. The first tree fixes the structure. */
  arrays(what: string, tree: unknown): NDArray[] {
    const op = this.#op;
    if (this.#structure === undefined) this.#structure = structureOf(op, what, tree);
    const arrays = flatten(op, what, this.#structure, tree);
    for (const array of arrays) array.handle(op);
    this.#device ??= arrays[0]?.device;
    if (!this.#device) throw new TypeError(`${op}: ${what} must hold at least one array`);
    return arrays;
  }

  /** Trees that are one array, on the same device. */
  single(): Trees {
    const single = new Trees(this.#op);
    [single.#structure, single.#device] = [ARRAY, this.#device];
    return single;
  }

  /** The tree that takes over `handles`. */
  wrap<T>(handles: Handle[]): T {
    const arrays = handles.map((handle) => NDArray.wrap(this.#device as Device, handle));
    return unflatten(this.#structure as Structure, arrays) as T;
  }
}

/** @internal New handles of live arrays, for the module to take over. */
export function share(arrays: NDArray[]): Handle[] {
  return arrays.map((array) => array.handle("").share());
}

/** @internal Refuses what cannot be traced, and options, which no transformation takes. */
export function checkFunctions(op: string, count: number, given: ArrayLike<unknown>): void {
  for (let n = 0; n < count; n++) {
    if (isSynchronous(given[n])) continue;
    throw new TypeError(`${op}: needs a synchronous function, not ${describe(given[n])}`);
  }
  if (given.length > count) throw new TypeError(`${op}: takes no options`);
}

/** @internal Calls `f` in a scope, with a tree of each of the `inputs`, for a tree of `output`. */
export function callback(
  op: string,
  f: Closure,
  inputs: Trees[],
  output: Trees,
  what = "result",
): Callback {
  return (lists) =>
    scope(() => {
      const args = lists.map((handles, n) => (inputs[n] as Trees).wrap(handles));
      return share(output.arrays(what, trace(op, f, args)));
    });
}

/** @internal Calls `f` on arrays that have no elements. */
export function trace(op: string, f: Closure, args: unknown[]): unknown {
  const result = tracing(() => f(...args));
  if (!(result instanceof Promise)) return result;
  // Its failure would only repeat this one.
  result.catch(() => {});
  throw new TypeError(
    `${op}: the closure returned a promise, but a traced array has no elements to wait for`,
  );
}
