// Turns a parsed formula into a lazy array.

import { Device, float, NDArray } from "wgarray";

import { FormulaError, type Expression, type Statement } from "./formula.js";

/** The side of the grid that `x` and `y` span. */
const SIDE = 512;

/** The device's methods that do not make arrays. */
const NOT_FUNCTIONS = [
  "constructor",
  "call",
  "check",
  "dispose",
  "eval",
  "from_buffer",
  "scope",
  "stats",
  "sync",
];

/** The last statement's value, at `seconds`. Call it within a scope. */
export function evaluate(gpu: Device, statements: Statement[], seconds: number): NDArray {
  const [x, y] = gpu.meshgrid([gpu.linspace(-1, 1, SIDE), gpu.linspace(1, -1, SIDE)]);
  const names = new Map<string, unknown>(
    Object.entries({ x, y, t: float(seconds), pi: Math.PI, e: Math.E, inf: Infinity, nan: NaN }),
  );

  function apply(name: string, args: unknown[], named: [string, unknown][]): unknown {
    // A negative axis or index must stay a plain number.
    if (name === "negative" && typeof args[0] === "number") return -args[0];
    const method: unknown = Object.getOwnPropertyDescriptor(Device.prototype, name)?.value;
    if (typeof method !== "function" || NOT_FUNCTIONS.includes(name)) {
      throw new Error(`there is no function “${name}”`);
    }
    return method.call(gpu, ...args, Object.fromEntries(named));
  }

  function indexPart(bounds: (Expression | null)[]): unknown {
    const values = bounds.map((bound) => bound && value(bound));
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
    return Array.isArray(given) ? gpu.array(given) : gpu.full([], given as number);
  }

  let last: unknown;
  for (const { target, value: expression } of statements) {
    last = value(expression);
    if (target) names.set(target, last);
  }
  if (last === undefined) throw new FormulaError("write a formula, such as x * y", 0);
  return asArray(last);
}
