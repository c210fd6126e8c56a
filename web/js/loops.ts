// Loops that run on the device. The page's body and its tree of state go in, and the last state
// comes out.

import { describe, isCount } from "./checks.js";
import { transform, type Handle } from "./generated/core.js";
import type { NDArray } from "./ndarray.js";
import { callback, checkFunctions, share, Trees } from "./traced.js";
import type { Tree } from "./tree.js";

const MAX_STEPS = 2 ** 31 - 1;

/**
 * Applies `body` to `state` `count` times, with no wait, and returns the last state. `step` is an
 * int32 that counts from 0.
 */
export function fori_loop<S extends Tree<S>>(
  count: number,
  body: NoInfer<(step: NDArray, state: S) => S>,
  state: S,
): S {
  const op = "fori_loop";
  checkCount(op, count);
  checkFunctions(op, 1, [body]);
  const states = new Trees(op);
  const first = states.arrays("state", state);
  const next = callback(op, body, [states.single(), states], states);
  return states.wrap(transform(op, share(first), [], next, next, count));
}

/**
 * Applies `body` to `state` while `condition`, one bool, is true of it, for up to `most` steps.
 * The number of steps is below `most` only if the condition has ended the loop. It and the last
 * state belong to no scope.
 */
export async function while_loop<S extends Tree<S>>(
  most: number,
  condition: NoInfer<(state: S) => NDArray>,
  body: NoInfer<(state: S) => S>,
  state: S,
): Promise<[state: S, steps: NDArray]> {
  const op = "while_loop";
  checkCount(op, most);
  checkFunctions(op, 2, [condition, body]);
  const states = new Trees(op);
  const first = states.arrays("state", state);
  const next = callback(op, body, [states], states);
  const test = callback(op, condition, [states], states.single(), "condition");
  const [last, steps]: [Handle[], Handle[]] = await transform(
    op,
    share(first),
    [],
    next,
    test,
    most,
  );
  return [states.wrap(last), states.single().wrap(steps)];
}

function checkCount(op: string, count: number): void {
  if (isCount(count) && count <= MAX_STEPS) return;
  throw new RangeError(`${op}: needs a count of 0 to ${MAX_STEPS} steps, not ${describe(count)}`);
}
