// Arrays in lists and plain objects, as `transform.ts` takes and returns them. They go in nested,
// and come out as a flat list and a `Structure` that rebuilds them.

import { describe, isOptions } from "./checks.js";
import { NDArray } from "./ndarray.js";

/**
 * An array, or lists and plain objects of arrays, nested in any way. `T extends Tree<T>` accepts
 * interfaces too, and the `[]` makes TypeScript infer a tuple for a list.
 */
export type Tree<T> = NDArray | [] | (object & { readonly [K in keyof T]: Tree<T[K]> });

/** @internal A tree with `null` in place of each array. */
export type Structure = null | Structure[] | { [key: string]: Structure };

/** The limit also stops a circular tree. */
const MAX_DEPTH = 32;

/** @internal The structure of a tree. An error calls the tree `what`. */
export function structureOf(op: string, what: string, tree: unknown): Structure {
  function visit(value: unknown, path: string, depth: number): Structure {
    if (value instanceof NDArray) return null;
    if (depth > MAX_DEPTH) throw new RangeError(`${op}: ${what}: more than ${MAX_DEPTH} levels`);
    if (!Array.isArray(value) && !isOptions(value)) throw mismatch(op, path, null, value);
    return map(value, (inner, key) => visit(inner, within(path, key), depth + 1));
  }
  return visit(tree, what, 0);
}

/** @internal The arrays of a tree, which must have `structure`. Its keys may be in any order. */
export function flatten(op: string, what: string, structure: Structure, tree: unknown): NDArray[] {
  const arrays: NDArray[] = [];
  function visit(wanted: Structure, value: unknown, path: string): void {
    const fits = wanted ? outline(value) === outline(wanted) : value instanceof NDArray;
    if (!fits) throw mismatch(op, path, wanted, value);
    if (!wanted) arrays.push(value as NDArray);
    else
      map(wanted, (inner, key) =>
        visit(inner, Reflect.get(value as object, key), within(path, key)),
      );
  }
  visit(structure, tree, what);
  return arrays;
}

/** @internal The tree of `structure` that holds `arrays`. */
export function unflatten(structure: Structure, arrays: readonly NDArray[]): unknown {
  let next = 0;
  const visit = (part: Structure): unknown => (part ? map(part, visit) : arrays[next++]);
  return visit(structure);
}

type Key = number | string;
type Branch<T> = T[] | Record<string, T>;

function map<T, U>(branch: Branch<T>, change: (inner: T, key: Key) => U): Branch<U> {
  if (Array.isArray(branch)) return Array.from(branch, change);
  return Object.fromEntries(
    Object.entries(branch).map(([key, inner]) => [key, change(inner, key)]),
  );
}

function within(path: string, key: Key): string {
  return typeof key === "number" ? `${path}[${key}]` : `${path}.${key}`;
}

/** The outermost level of a value, in words. */
function outline(value: unknown): string {
  if (Array.isArray(value)) return `a list of ${value.length}`;
  if (!isOptions(value)) return describe(value);
  return `an object with the keys ${JSON.stringify(Object.keys(value).sort())}`;
}

function mismatch(op: string, path: string, wanted: Structure, value: unknown): TypeError {
  const needed = wanted ? outline(wanted) : "an NDArray";
  return new TypeError(`${op}: ${path} must be ${needed}, not ${outline(value)}`);
}
