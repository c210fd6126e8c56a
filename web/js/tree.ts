// Arrays in lists and plain objects, as traced functions take and return them. They go in nested,
// and come out as a flat list and a `Structure` that rebuilds them.

import { describe, isOptions } from "./checks.js";
import { NDArray } from "./ndarray.js";
import { Rng } from "./random.js";
import { isScalar } from "./scalars.js";
import type { Scalar } from "./types.js";

/**
 * An array, or lists and plain objects of arrays, nested in any way. `T extends Tree<T>` accepts
 * interfaces too, and the `[]` makes TypeScript infer a tuple for a list.
 */
export type Tree<T> = NDArray | [] | (object & { readonly [K in keyof T]: Tree<T[K]> });

/** @internal One kind of leaf, and its name in an error. */
export class Leaf<T = unknown> {
  readonly name: string;
  readonly fits: (value: unknown) => value is T;

  constructor(name: string, fits: (value: unknown) => value is T) {
    [this.name, this.fits] = [name, fits];
  }
}

/** @internal */
export const ARRAY: Leaf<NDArray> = new Leaf("an NDArray", (value) => value instanceof NDArray);
/** @internal */
export const GENERATOR: Leaf<Rng> = new Leaf("an Rng", (value) => value instanceof Rng);
/** @internal */
export const NUMBER: Leaf<Scalar> = new Leaf("a number", isScalar);

/** @internal A tree with the kind of each leaf in its place. */
export type Structure = Leaf | Structure[] | { [key: string]: Structure };

/** The deepest nesting of a tree. The limit also stops a circular tree. */
const MAX_DEPTH = 32;

/** @internal The structure of a tree whose leaves are of these `kinds`. `what` is its name in errors. */
export function structureOf(
  op: string,
  what: string,
  tree: unknown,
  kinds: readonly Leaf[] = [ARRAY],
): Structure {
  function visit(value: unknown, path: Key[]): Structure {
    const kind = kinds.find(({ fits }) => fits(value));
    if (kind) return kind;
    if (path.length > MAX_DEPTH)
      throw new RangeError(`${op}: ${what}: more than ${MAX_DEPTH} levels`);
    if (Array.isArray(value) || isOptions(value)) {
      return map(value, (inner, key) => visit(inner, [...path, key]));
    }
    throw mismatch(op, what, path, kinds.map(({ name }) => name).join(" or "), value);
  }
  return visit(tree, []);
}

/** @internal The leaves of a tree, which must have `structure`. Its keys may be in any order. */
export function flatten<T = NDArray>(
  op: string,
  what: string,
  structure: Structure,
  tree: unknown,
): T[] {
  const leaves: T[] = [];
  const path: Key[] = [];
  function visit(wanted: Structure, value: unknown): void {
    if (!fits(wanted, value)) throw mismatch(op, what, path, outline(wanted), value);
    if (wanted instanceof Leaf) return void leaves.push(value as T);
    for (const key of Array.isArray(wanted) ? wanted.keys() : Object.keys(wanted)) {
      path.push(key);
      visit((wanted as Record<Key, Structure>)[key]!, (value as Record<Key, unknown>)[key]);
      path.pop();
    }
  }
  visit(structure, tree);
  return leaves;
}

/** @internal The tree of `structure` that holds `leaves`. */
export function unflatten(structure: Structure, leaves: readonly unknown[]): unknown {
  let next = 0;
  const visit = (part: Structure): unknown =>
    part instanceof Leaf ? leaves[next++] : map(part, visit);
  return visit(structure);
}

/** Whether the outermost level of a value is as wanted. */
function fits(wanted: Structure, value: unknown): boolean {
  if (wanted instanceof Leaf) return wanted.fits(value);
  if (Array.isArray(wanted)) return Array.isArray(value) && value.length === wanted.length;
  if (!isOptions(value)) return false;
  const keys = Object.keys(value);
  return (
    keys.length === Object.keys(wanted).length && keys.every((key) => Object.hasOwn(wanted, key))
  );
}

type Key = number | string;
type Branch<T> = T[] | Record<string, T>;

function map<T, U>(branch: Branch<T>, change: (inner: T, key: Key) => U): Branch<U> {
  if (Array.isArray(branch)) return Array.from(branch, change);
  return Object.fromEntries(
    Object.entries(branch).map(([key, inner]) => [key, change(inner, key)]),
  );
}

/** The outermost level of a value or of a structure, in words. */
function outline(value: unknown): string {
  if (value instanceof Leaf) return value.name;
  if (Array.isArray(value)) return `a list of ${value.length}`;
  if (!isOptions(value)) return describe(value);
  return `an object with the keys ${JSON.stringify(Object.keys(value).sort())}`;
}

function mismatch(
  op: string,
  what: string,
  path: Key[],
  needed: string,
  value: unknown,
): TypeError {
  const place = path.map((key) => (typeof key === "number" ? `[${key}]` : `.${key}`)).join("");
  return new TypeError(`${op}: ${what}${place} must be ${needed}, not ${outline(value)}`);
}
