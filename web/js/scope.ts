// Disposes a frame's temporaries. `NDArray` reports each new array, and `Device.scope` runs the frame.

import { isOptions, isSynchronous } from "./checks.js";

/** What a scope can own: an array, a sparse matrix, a prepared function or a pullback. */
interface Tracked {
  dispose(): void;
  /** Called before `dispose` if the scope throws, and so cannot use what it has made. */
  excuse?(): void;
}

/** The arrays that each running scope has made, the innermost last. */
const scopes: Set<Tracked>[] = [];

/** Gives an array to the innermost scope, if one is running. */
export function track(array: Tracked): void {
  scopes.at(-1)?.add(array);
}

/** Takes an array out of every running scope. */
export function untrack(array: Tracked): void {
  for (const made of scopes) made.delete(array);
}

/** The error for a use of `what` after its disposal. */
export function disposed(op: string, what: string): Error {
  return new Error(`${op}: the ${what} has been disposed, by \`dispose\`, \`using\` or a scope`);
}

/** The index in `scopes` of the scope of the function being traced, if there is one. */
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

/** Runs `work`, and then disposes all that it made and did not return. */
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
  } catch (error) {
    for (const array of own) array.excuse?.();
    throw error;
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
