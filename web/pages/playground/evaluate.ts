// Turns a parsed formula into a lazy array.

import { float, grad, NDArray, type Device } from "wgarray";

import { FUNCTIONS } from "../../js/generated/operations.js";
import { foldConstants } from "./scalars.js";
import { FormulaError, type Expression, type Statement } from "./formula.js";

/** The side of the grid that `x` and `y` span. */
const SIDE = 512;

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

/** A name, as one statement binds it. A later statement may bind the same name anew. */
type Variable = (pass: Pass) => unknown;
type Names = ReadonlyMap<string, Variable>;

/** One evaluation of the formula. Each `grad` makes another, with its own perturbations. */
interface Pass {
  gpu: Device;
  /** The values of the statements so far. */
  known: Map<Statement, unknown>;
  /** Zeros that are added to variables. The gradient in a zero is the gradient in its variable. */
  perturbations: [Variable, NDArray][];
}

/** The last statement's value, at `seconds`. Call it within a scope. */
export function evaluate(gpu: Device, statements: Statement[], seconds: number): NDArray {
  // The axes are stored first, so that the kernels on show are the formula's own.
  const [x, y] = gpu.meshgrid([-1, 1].map((from) => gpu.linspace(from, -from, SIDE).eval()));
  const given = { x, y, t: float(seconds), pi: Math.PI, e: Math.E, inf: Infinity, nan: NaN };
  let names: Names = new Map(Object.entries(given).map(([name, fixed]) => [name, () => fixed]));
  const first: Pass = { gpu, known: new Map(), perturbations: [] };

  let last: unknown;
  for (const statement of statements) {
    const [{ targets, value: expression }, before] = [statement, names];
    function result(pass: Pass): unknown {
      if (!pass.known.has(statement)) pass.known.set(statement, value(pass, before, expression));
      return pass.known.get(statement);
    }
    const parts = (pass: Pass) =>
      targets.length > 1 ? (result(pass) as unknown[]) : [result(pass)];
    last = result(first);
    if (targets.length > 1 && !(Array.isArray(last) && last.length === targets.length)) {
      throw new FormulaError(`this is not a list of ${targets.length}`, expression.at);
    }
    const bound = targets.map((name, n): [string, Variable] => [name, (pass) => parts(pass)[n]]);
    names = new Map([...before, ...bound]);
  }
  if (last === undefined) throw new FormulaError("write a formula, such as x * y", 0);
  return asArray(gpu, last);
}

function value(pass: Pass, names: Names, node: Expression): unknown {
  const inner = (part: Expression): unknown => value(pass, names, part);
  try {
    switch (node.kind) {
      case "constant":
        return node.isFloat && Number.isInteger(node.value)
          ? float(Number(node.value))
          : node.value;
      case "name":
        if (!names.has(node.name) && /^(bool|u?int\d+|float\d+|complex\d+)$/.test(node.name))
          return node.name;
        return read(pass, variable(names, node.name));
      case "list":
        return node.items.map(inner);
      case "call": {
        if (node.name === "grad") return gradient(pass, names, node);
        const named = node.named.map(([key, part]): [string, unknown] => [key, inner(part)]);
        return apply(pass.gpu, node.name, node.args.map(inner), named);
      }
      case "index": {
        const of = inner(node.of);
        const parts = node.parts.map((bounds) => indexPart(bounds.map((b) => b && inner(b))));
        const item =
          Array.isArray(of) && parts.length === 1 ? of.at(parts[0] as number) : undefined;
        return item ?? asArray(pass.gpu, of).slice(...(parts as string[]));
      }
    }
  } catch (error) {
    throw error instanceof FormulaError
      ? error
      : new FormulaError((error as Error).message, node.at);
  }
}

function variable(names: Names, name: string): Variable {
  const found = names.get(name);
  if (!found) throw new Error(`“${name}” has no value`);
  return found;
}

function read(pass: Pass, wanted: Variable): unknown {
  const perturbations = pass.perturbations.filter(([perturbed]) => perturbed === wanted);
  return perturbations.reduce((sum, [, zero]) => asArray(pass.gpu, sum).add(zero), wanted(pass));
}

/** `grad(f, a, b)`: the gradient of the sum of `f` in each named variable. */
function gradient(pass: Pass, names: Names, call: Expression & { kind: "call" }): unknown {
  const { gpu } = pass;
  const [formula, ...rest] = call.args;
  const chosen = rest.filter((part) => part.kind === "name");
  if (!formula || chosen.length === 0 || chosen.length < rest.length + call.named.length) {
    throw new Error("grad takes a formula and then names, as in grad(x * y, x)");
  }
  const variables = chosen.map(({ name }) => variable(names, name));
  const zeros = variables.map((one) => asArray(gpu, read(pass, one)).zeros_like());
  const gradients = grad((traced: NDArray[]) => {
    const added = variables.map((one, n): [Variable, NDArray] => [one, traced[n] as NDArray]);
    const perturbed = { gpu, known: new Map(), perturbations: [...pass.perturbations, ...added] };
    return asArray(gpu, value(perturbed, names, formula)).sum();
  })(zeros);
  return gradients.length === 1 ? gradients[0] : gradients;
}

function apply(
  gpu: Device,
  written: string,
  given: unknown[],
  named: [string, unknown][],
): unknown {
  const name = ALIASES.get(written) ?? written.replace(/^arc/, "a");
  let args = given;
  const folded = foldConstants(name, args);
  if (folded !== undefined) return folded;
  if (name === "shape") return asArray(gpu, args[0]).shape;
  if (name === "array" && args.length + named.length === 1) return asArray(gpu, args[0]);
  if (name === "reshape") args = [args[0], args.slice(1).flat()];
  // The device's other methods, such as `dispose`, are not for formulas.
  if (name !== "array" && !FUNCTIONS.includes(name)) {
    throw new Error(`there is no function “${written}”`);
  }
  const result: unknown = Reflect.get(gpu, name).call(gpu, ...args, Object.fromEntries(named));
  if (!(result instanceof Promise)) return result;
  // Nothing awaits the arrays, so the garbage collector releases them.
  result.catch(() => {});
  throw new Error(`“${written}” waits for the device, which a formula cannot do`);
}

function indexPart(bounds: unknown[]): unknown {
  if (bounds.length > 1 && !bounds.every((bound) => bound === null || Number.isInteger(bound))) {
    throw new Error("the bounds of a slice must be integers");
  }
  return bounds.length === 1 ? bounds[0] : bounds.join(":");
}

function asArray(gpu: Device, given: unknown): NDArray {
  if (given instanceof NDArray) return given;
  const whole = [given].flat(Infinity).every(Number.isInteger);
  return gpu.array(given as number[], { dtype: whole ? "int32" : undefined });
}
