// Disposes a frame's temporaries. `NDArray` reports each new array, and `Device.scope` runs the frame.

import { isOptions, isSynchronous } from "./checks.js";

/** An array, as far as a scope cares. */
interface Tracked {
  dispose(): void;
}

/** The arrays that each running scope has made, the innermost last. */
const scopes: Set<Tracked>[] = [];

export function track(array: Tracked): void {
  scopes.at(-1)?.add(array);
}

export function untrack(array: Tracked): void {
  for (const made of scopes) made.delete(array);
}

/** Where the scope of the function that is being traced is among `scopes`, if there is one. */
let tracedScope: number | undefined;

/** Runs the function that the innermost scope has made placeholders for. */
export function tracing<T>(work: () => T): T {
  const outer = tracedScope;
  tracedScope = scopes.length - 1;
  try {
    return work();
  } finally {
    tracedScope = outer;
  }
}

/** Whether an array is from outside the function that is being traced. */
export function isCaptured(array: Tracked): boolean {
  return tracedScope !== undefined && !scopes.slice(tracedScope).some((made) => made.has(array));
}

export function scope<T>(work: () => T): T {
  if (!isSynchronous(work)) {
    throw new TypeError(
      "scope: needs a synchronous function; return the promise of a read from it",
    );
  }
  const own = new Set<Tracked>();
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

/** Adds the objects and functions in a value to `found`, looking into lists and plain objects. */
function collect(value: unknown, found: Set<unknown>): void {
  if (Object(value) !== value || found.has(value)) return;
  found.add(value);
  if (Array.isArray(value) || isOptions(value)) {
    for (const inner of Object.values(value)) collect(inner, found);
  }
}
