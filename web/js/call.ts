// Carries JavaScript values into the WebAssembly module, which checks them against its tables.

import { Call, KernelHandle } from "./generated/core.js";
import { NDArray } from "./ndarray.js";

/** No parameter nests deeper, and a list that holds itself must end somewhere. */
const MAX_DEPTH = 3;
const MAX_VALUES = 1 << 20;
const MAX_TEXT = 1 << 16;

/** A number that counts as a float even if it is whole. */
export class Float {
  readonly #value: number;

  constructor(value: number) {
    this.#value = Number(value);
  }

  valueOf(): number {
    return this.#value;
  }
}

/** Marks a number as Python's `2.0` rather than its `2`: with integers, it gives floats. */
export function float(value: number): Float {
  return new Float(value);
}

/** A complex number, as an operand or an element. */
export class Complex {
  readonly re: number;
  readonly im: number;

  constructor(re: number, im = 0) {
    this.re = Number(re);
    this.im = Number(im);
  }

  toString(): string {
    return `${this.re}${this.im < 0 ? "" : "+"}${this.im}j`;
  }
}

export function isOptions(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && isPlain(Object.getPrototypeOf(value));
}

/** Compares no prototypes, because each frame and worker has its own. */
function isPlain(prototype: object | null): boolean {
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** Refuses options that are not `known`. */
export function checkOptions(op: string, options: unknown, known: readonly string[]): void {
  if (!isOptions(options)) throw new TypeError(`${op}: the options must be an object`);
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown !== undefined) throw new TypeError(`${op}: there is no option ${unknown}`);
}

export function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 80));
  if (Object(value) !== value || value instanceof NDArray) return String(value);
  return `an instance of ${Object.prototype.toString.call(value).slice(8, -1)}`;
}

/** Beside such an array, -0 must count as an integer. */
function isWhole(value: unknown): boolean {
  return value instanceof NDArray && /^(u?int|bool)/.test(value.dtype);
}

/** @internal Hands `run` a call that holds `args`. An object at their end has named arguments. */
export function withCall<T>(op: string, args: readonly unknown[], run: (call: Call) => T): T {
  const call = new Call();
  let values = 0;

  function push(value: unknown, depth: number): void {
    if (++values > MAX_VALUES) throw new RangeError(`${op}: more than ${MAX_VALUES} values`);
    if (value instanceof NDArray) call.array(value.handle(op));
    else if (value instanceof KernelHandle) call.kernel(value);
    else if (value === null || value === undefined) call.null();
    else if (typeof value === "boolean") call.boolean(value);
    else if (Object.is(value, -0) && !args.some(isWhole)) call.float(-0);
    else if (Number.isSafeInteger(value)) call.integer(BigInt(value as number));
    else if (typeof value === "number" || value instanceof Float) call.float(value.valueOf());
    else if (value instanceof Complex) call.complex(value.re, value.im);
    else if (typeof value === "bigint" && BigInt.asIntN(128, value) === value) call.integer(value);
    else if (typeof value === "string" && value.length <= MAX_TEXT) call.text(value);
    else if (Array.isArray(value) && depth < MAX_DEPTH) {
      const count = value.length;
      for (let n = 0; n < count; n++) push(value[n], depth + 1);
      call.list(count);
    } else {
      const advice = ArrayBuffer.isView(value) ? "; upload it with `array` first" : "";
      throw new TypeError(`${op}: cannot take ${describe(value)}${advice}`);
    }
  }

  try {
    const last = args.at(-1);
    for (const value of isOptions(last) ? args.slice(0, -1) : args) push(value, 0);
    for (const [name, value] of isOptions(last) ? Object.entries(last) : []) {
      push(value, 0);
      call.name(name);
    }
    return run(call);
  } finally {
    call.free();
  }
}
