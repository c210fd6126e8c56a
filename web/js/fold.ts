// Reductions and scans whose operator is a function of the page's. A tree of arrays goes in, and a
// tree like it comes out.

import { withCall } from "./call.js";
import { checkOptions } from "./checks.js";
import type { Handle } from "./generated/core.js";
import type { NDArray } from "./ndarray.js";
import { callback, checkFunctions, Trees } from "./traced.js";
import { flatten, NUMBER, structureOf, unflatten, type Structure } from "./tree.js";
import type { Scalar } from "./types.js";

/** A number in the place of each array of a tree. */
export type Identity<T> = T extends NDArray ? Scalar : { readonly [K in keyof T]: Identity<T[K]> };

/** Each option with its default, in the order in which the module needs them. */
const DEFAULTS = {
  reduce: { axis: null, keepdims: false },
  scan: {
    segment_ids: null,
    segments: null,
    include_initial: false,
    exclusive: false,
    reverse: false,
    axis: -1,
  },
};

/** @internal */
export function fold<T>(
  op: keyof typeof DEFAULTS,
  x: T,
  combine: (a: T, b: T) => T,
  identity: unknown,
  options: object,
): T {
  checkFunctions(op, 1, [combine]);
  checkOptions(op, options, Object.keys(DEFAULTS[op]));
  const items = new Trees(op);
  const fields = items.arrays("x", x);
  const numbers = unflatten(structureOf(op, "x", x), Array(fields.length).fill(NUMBER));
  const neutral = flatten<Scalar>(op, "identity", numbers as Structure, identity);
  const given = ([name, usual]: [string, unknown]) =>
    Reflect.get(options, name) === undefined ? usual : Reflect.get(options, name);
  const args = [...neutral, fields, ...Object.entries(DEFAULTS[op]).map(given), {}];
  const operator = callback(op, combine, [items, items], items);
  return items.wrap(withCall(op, args, (call): Handle[] => call[op](operator)));
}
