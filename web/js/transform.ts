// The transformations of functions, as in JAX. The page's functions and trees of arrays go in.

import type { Handle, PullbackHandle } from "./generated/core.js";
import type { NDArray } from "./ndarray.js";
import { DISPOSE } from "./methods.js";
import { disposed, track, untrack } from "./scope.js";
import { callback, checkFunctions, share, Traced, type Callback, type Trees } from "./traced.js";
import type { Tree } from "./tree.js";

/** One real number, or a list that starts with it and goes on with auxiliary results. */
export type Loss<R> = NDArray | (readonly [NDArray, ...unknown[]] & Tree<R>);

/** A function's arguments, each a {@link Tree}. */
export type Arguments<A> = readonly unknown[] & { readonly [K in keyof A]: Tree<A[K]> };

/** Takes cotangents of a function's result to cotangents of its arguments, any number of times. */
export interface Pullback<R, A> extends Disposable {
  (cotangents: R): A;
  /** Takes the pullback out of every scope that is running, so that it outlives them. */
  keep(): this;
  /** Lets go of the arrays that the reverse pass needs. */
  dispose(): void;
}

/**
 * The gradient of `f`, which returns one real number, in its first argument. The other arguments
 * reach `f` as they are.
 */
export function grad<X extends Tree<X> = NDArray, Rest extends unknown[] = NDArray[]>(
  f: (x: X, ...rest: Rest) => NDArray,
): (x: X, ...rest: Rest) => X {
  checkFunctions("grad", 1, arguments);
  return (x, ...rest) => {
    const call = new Traced("grad", "argument", x, (x: X) => f(x, ...rest));
    return call.input.wrap(call.run());
  };
}

/** As {@link grad}, but the function returns the result of `f` and then the gradient. */
export function value_and_grad<
  X extends Tree<X> = NDArray,
  Rest extends unknown[] = NDArray[],
  R extends Loss<R> = NDArray,
>(f: (x: X, ...rest: Rest) => R): (x: X, ...rest: Rest) => [value: R, gradient: X] {
  checkFunctions("value_and_grad", 1, arguments);
  return (x, ...rest) => {
    const call = new Traced("value_and_grad", "argument", x, (x: X) => f(x, ...rest));
    const [value, gradient] = call.run<Pair>();
    return [call.output.wrap(value), call.input.wrap(gradient)];
  };
}

/** Forward mode: `f(...primals)`, and its derivative in the direction `tangents`. */
export function jvp<A extends Arguments<A>, R extends Tree<R>>(
  f: (...args: A) => R,
  primals: readonly [...A],
  tangents: NoInfer<Readonly<A>>,
): [value: R, tangent: R] {
  checkFunctions("jvp", 1, [f]);
  if (!Array.isArray(primals)) throw new TypeError("jvp: primals must be a list of arguments");
  const call = new Traced("jvp", "primals", primals, (args: A) => f(...args));
  const [value, tangent] = call.run<Pair>({ tangents: call.input.arrays("tangents", tangents) });
  return [call.output.wrap(value), call.output.wrap(tangent)];
}

/** Reverse mode: `f(...primals)`, and its pullback. Like an array, the pullback ends with its scope. */
export function vjp<A extends Arguments<A>, R extends Tree<R>>(
  f: (...args: A) => R,
  ...primals: A
): [value: R, pullback: Pullback<R, A>] {
  checkFunctions("vjp", 1, [f]);
  const call = new Traced("vjp", "primals", primals, (args: A) => f(...args));
  const [value, handle] = call.run<[Handle[], PullbackHandle]>();
  return [call.output.wrap(value), pullback(handle, call.output, call.input)];
}

function pullback<R, A>(
  handle: PullbackHandle | undefined,
  from: Trees,
  to: Trees,
): Pullback<R, A> {
  function run(cotangents: R): A {
    const arrays = from.arrays("cotangents", cotangents);
    if (handle) return to.wrap(handle.run(share(arrays)));
    throw disposed("vjp", "pullback");
  }
  function dispose(): void {
    handle?.free();
    handle = undefined;
  }
  function keep(): Pullback<R, A> {
    untrack(made);
    return made;
  }
  const methods = { keep, dispose, [DISPOSE]: dispose };
  const made = Object.assign(run, methods) as unknown as Pullback<R, A>;
  track(made);
  return made;
}

/**
 * `f` for each item along axis 0 of all its arguments, at once. The arrays that `f` captures are
 * shared, and each item gets its own draws from a captured generator.
 */
export function vmap<A extends Arguments<A> = NDArray[], R extends Tree<R> = NDArray>(
  f: (...args: A) => R,
): (...args: A) => R {
  checkFunctions("vmap", 1, arguments);
  return transformed("vmap", f);
}

/** The same as `f`, but a gradient recomputes its intermediate results in place of storing them. */
export function checkpoint<A extends Arguments<A> = NDArray[], R extends Tree<R> = NDArray>(
  f: (...args: A) => R,
): (...args: A) => R {
  checkFunctions("checkpoint", 1, arguments);
  return transformed("checkpoint", f);
}

/** The same as `f`, but `rule` gives the tangent of its result. It must be linear in `tangents`. */
export function custom_jvp<A extends Arguments<A> = NDArray[], R extends Tree<R> = NDArray>(
  f: (...args: A) => R,
  rule: NoInfer<(args: A, result: R, tangents: A) => R>,
): (...args: A) => R {
  checkFunctions("custom_jvp", 2, arguments);
  return transformed("custom_jvp", f, ({ op, input, output }) =>
    callback(op, rule, [input, output, input], output, "tangent"),
  );
}

/** The same as `f`, but `rule` gives a list with the cotangent of each argument. */
export function custom_vjp<A extends Arguments<A> = NDArray[], R extends Tree<R> = NDArray>(
  f: (...args: A) => R,
  rule: NoInfer<(args: A, result: R, cotangent: R) => Readonly<A>>,
): (...args: A) => R {
  checkFunctions("custom_vjp", 2, arguments);
  return transformed("custom_vjp", f, ({ op, input, output }) =>
    callback(op, rule, [input, output, output], input, "cotangents"),
  );
}

/** A transformation of `f` that takes and returns the same trees. */
function transformed<A extends readonly unknown[], R>(
  op: string,
  f: (...args: A) => R,
  rule?: (call: Traced) => Callback,
): (...args: A) => R {
  return (...args) => {
    const call = new Traced(op, "arguments", args, (args: A) => f(...args));
    return call.output.wrap(call.run({ second: rule?.(call) }));
  };
}

type Pair = [Handle[], Handle[]];
