// Checks the options that a page passes, and words the refusals, for all the package's classes.

import { isNDArray } from "./brand.js";

/** Whether a value is a plain object, as options and named arguments are. */
export function isOptions(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && isPlain(Object.getPrototypeOf(value));
}

/** Whether a prototype is a plain object's. Each frame and worker has its own `Object.prototype`. */
function isPlain(prototype: object | null): boolean {
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** Whether a value is a function, but no async function or generator. */
export function isSynchronous(value: unknown): boolean {
  return typeof value === "function" && !Object.getPrototypeOf(value)[Symbol.toStringTag];
}

/** Whether a value is a whole number, not negative, that a `number` holds exactly. */
export function isCount(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}

/** Refuses options that are not `known`. */
export function checkOptions(op: string, options: unknown, known: readonly string[]): void {
  if (!isOptions(options)) throw new TypeError(`${op}: the options must be an object`);
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown !== undefined) throw new TypeError(`${op}: there is no option ${unknown}`);
}

/** Refuses anything but a `GPUTexture`. */
export function checkTexture(op: string, texture: unknown): void {
  if (texture instanceof GPUTexture) return;
  throw new TypeError(`${op}: needs a GPUTexture, not ${describe(texture)}`);
}

/** A short form of a value, for an error's message. */
export function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 80));
  if (Object(value) !== value || isNDArray(value)) return String(value);
  const tag = Object.prototype.toString.call(value).slice(8, -1);
  return `an instance of ${(tag === "Object" && (value as object).constructor?.name) || tag}`;
}
