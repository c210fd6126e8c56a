// Turns a parsed formula into a lazy array.

import { Device, float, NDArray } from "wgarray";

import { fold } from "./scalars.js";
import { FormulaError, type Expression, type Statement } from "./formula.js";

/** The side of the grid that `x` and `y` span. */
const SIDE = 512;

/** The device's methods that do not make arrays. */
const NOT_FUNCTIONS = [
  "constructor",
  "call",
  "can_cast",
  "check",
  "elementwise_kernel",
  "emulates",
  "finfo",
  "iinfo",
  "dispose",
  "eval",
  "array_from_buffer",
  "reduction_kernel",
  "rng",
  "scan_kernel",
  "scope",
  "stats",
  "sync",
];

/** NumPy's older names. */
const ALIASES = new Map(
  Object.entries({
    absolute: "abs",
    concatenate: "concat",
    mod: "remainder",
    power: "pow",
    cumsum: "cumulative_sum",
    transpose: "permute_dims",
  }),
);

/** The last statement's value, at `seconds`. Call it within a scope. */
export function evaluate(gpu: Device, statements: Statement[], seconds: number): NDArray {
  const [x, y] = gpu.meshgrid([gpu.linspace(-1, 1, SIDE), gpu.linspace(1, -1, SIDE)]);
  const names = new Map<string, unknown>(
    Object.entries({ x, y, t: float(seconds), pi: Math.PI, e: Math.E, inf: Infinity, nan: NaN }),
  );

  function apply(written: string, given: unknown[], named: [string, unknown][]): unknown {
    const name = ALIASES.get(written) ?? written.replace(/^arc/, "a");
    let args = given;
    const folded = fold(name, args);
    if (folded !== undefined) return folded;
    if (name === "shape") return asArray(args[0]).shape;
    if (name === "array" && args.length + named.length === 1) return asArray(args[0]);
    if (name === "reshape") args = [args[0], args.slice(1).flat()];
    if (/^(nonzero|repeat_by|unique_.*)$/.test(name)) {
      throw new Error(`“${written}” waits for a count, which a formula cannot do`);
    }
    const method: unknown = Object.getOwnPropertyDescriptor(Device.prototype, name)?.value;
    if (typeof method !== "function" || NOT_FUNCTIONS.includes(name)) {
      throw new Error(`there is no function “${written}”`);
    }
    return method.call(gpu, ...args, Object.fromEntries(named));
  }

  function indexPart(bounds: (Expression | null)[]): unknown {
    const values = bounds.map((bound) => bound && value(bound));
    if (values.length > 1 && !values.every((bound) => bound === null || Number.isInteger(bound))) {
      throw new Error("the bounds of a slice must be integers");
    }
    return values.length === 1 ? values[0] : values.join(":");
  }

  function value(node: Expression): unknown {
    try {
      switch (node.kind) {
        case "constant":
          return node.isFloat && Number.isInteger(node.value)
            ? float(Number(node.value))
            : node.value;
        case "name":
          if (!names.has(node.name) && /^(bool|u?int\d+|float\d+|complex\d+)$/.test(node.name))
            return node.name;
          if (!names.has(node.name)) throw new Error(`“${node.name}” has no value`);
          return names.get(node.name);
        case "list":
          return node.items.map(value);
        case "call":
          return apply(
            node.name,
            node.args.map(value),
            node.named.map(([key, given]) => [key, value(given)]),
          );
        case "index": {
          const [of, parts] = [value(node.of), node.parts.map(indexPart)];
          const item =
            Array.isArray(of) && parts.length === 1 ? of.at(parts[0] as number) : undefined;
          return item ?? asArray(of).slice(...(parts as string[]));
        }
      }
    } catch (error) {
      throw error instanceof FormulaError
        ? error
        : new FormulaError((error as Error).message, node.at);
    }
  }

  function asArray(given: unknown): NDArray {
    if (given instanceof NDArray) return given;
    const whole = [given].flat(Infinity).every(Number.isInteger);
    return gpu.array(given as number[], { dtype: whole ? "int32" : undefined });
  }

  let last: unknown;
  for (const { targets, value: expression } of statements) {
    last = value(expression);
    const parts = targets.length > 1 ? last : [last].slice(0, targets.length);
    if (!Array.isArray(parts) || parts.length !== targets.length) {
      throw new FormulaError(`this is not a list of ${targets.length}`, expression.at);
    }
    for (const [n, target] of targets.entries()) names.set(target, parts[n]);
  }
  if (last === undefined) throw new FormulaError("write a formula, such as x * y", 0);
  return asArray(last);
}
