// Releasing a frame's temporaries.

import { isOptions } from "./call.js";
import { NDArray } from "./ndarray.js";

/** The arrays that each running scope has made, the innermost last. */
const scopes: Set<NDArray>[] = [];

export function track(array: NDArray): void {
  scopes.at(-1)?.add(array);
}

export function untrack(array: NDArray): void {
  for (const made of scopes) made.delete(array);
}

export function scope<T>(work: () => T): T {
  if (typeof work !== "function" || Object.getPrototypeOf(work)[Symbol.toStringTag]) {
    throw new TypeError(
      "scope: needs a synchronous function; return the promise of a read from it",
    );
  }
  const own = new Set<NDArray>();
  scopes.push(own);
  const returned = new Set<unknown>();
  try {
    const result = work();
    collect(result, returned);
    return result;
  } finally {
    scopes.pop();
    for (const array of own) {
      if (returned.has(array)) track(array);
      else array.dispose();
    }
  }
}

/** Finds the arrays in a value, looking into lists and plain objects. */
function collect(value: unknown, found: Set<unknown>): void {
  if (found.has(value)) return;
  if (value instanceof NDArray) found.add(value);
  else if (Array.isArray(value) || isOptions(value)) {
    found.add(value);
    for (const inner of Object.values(value)) collect(inner, found);
  }
}
