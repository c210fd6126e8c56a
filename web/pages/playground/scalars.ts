// Python's arithmetic on plain numbers, whose results may be lengths, axes or bounds.

import { float } from "wgarray";

const OPERATORS: Record<string, (a: number, b: number) => number> = {
  negative: (a) => -a,
  positive: (a) => a,
  add: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: (a, b) => a * b,
  divide: (a, b) => a / b,
  floor_divide: (a, b) => Math.floor(a / b),
  remainder: (a, b) => a - Math.floor(a / b) * b,
  pow: (a, b) => a ** b,
};

const isNumber = (value: unknown): boolean =>
  typeof value === "number" || value?.constructor === float(0).constructor;

/** The result, if `name` is an operator and all its operands are plain numbers. */
export function foldConstants(name: string, operands: unknown[]): unknown {
  const operator = Object.hasOwn(OPERATORS, name) ? OPERATORS[name] : undefined;
  if (operator?.length !== operands.length || !operands.every(isNumber)) return undefined;
  const result = operator(Number(operands[0]), Number(operands[1]));
  return name !== "divide" && operands.every(Number.isInteger) ? result + 0 : float(result);
}
