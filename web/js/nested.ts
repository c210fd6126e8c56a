// Converts between a page's data, in nested lists or typed arrays, and the flat elements that the
// device holds, for `Device.array` and `NDArray.tolist`.

import { describe } from "./checks.js";
import { allocate, DTYPES, holds, isComplex, itemsize, type TypedArray } from "./elements.js";
import type { DType } from "./generated/operations.js";
import { Complex, Float } from "./scalars.js";

/** An element: `bigint` for the 64-bit integers. */
export type Item = number | bigint | boolean | Complex;

/** An element, or lists of them to any depth. */
export type Nested = Item | readonly Nested[];

const MAX_RANK = 32;

/** An array's elements in row-major order, in JavaScript's memory. */
export interface HostArray {
  data: TypedArray;
  dtype: DType;
  shape: number[];
}

/**
 * The elements to upload. Lists are converted to `wanted`. A typed array keeps its own dtype, unless
 * it holds pairs of complex parts or bits of bfloat16.
 */
export function fromHost(data: unknown, wanted: DType | undefined): HostArray {
  if (!ArrayBuffer.isView(data))
    return fromNested(data, wanted === "bfloat16" ? "float32" : wanted);
  const isRaw = wanted && (isComplex(wanted) || (wanted === "bfloat16" && holds(data, wanted)));
  const candidates = isRaw ? [wanted] : DTYPES;
  const dtype = candidates.find((candidate) => holds(data, candidate));
  if (dtype === undefined) {
    throw new TypeError(`array: ${describe(data)} does not hold ${wanted ?? "any dtype"}`);
  }
  return {
    data: data as TypedArray,
    dtype,
    shape: [Math.floor(data.byteLength / itemsize(dtype))],
  };
}

function fromNested(nested: unknown, wanted: DType | undefined): HostArray {
  const shape: number[] = [];
  for (let first = nested; Array.isArray(first); first = first[0]) {
    if (shape.push(first.length) > MAX_RANK)
      throw new RangeError(`array: more than ${MAX_RANK} dimensions`);
  }
  const items: Item[] = [];
  function gather(given: unknown, axis: number): void {
    const value = given instanceof Float ? given.valueOf() : given;
    if (Array.isArray(value) ? value.length !== shape[axis] : axis < shape.length) {
      throw new TypeError(
        `array: the lists are ragged, and do not have shape [${shape.join(", ")}]`,
      );
    }
    if (Array.isArray(value)) for (const inner of value) gather(inner, axis + 1);
    else if (value instanceof Complex || ["number", "bigint", "boolean"].includes(typeof value))
      items.push(value as Item);
    else throw new TypeError(`array: ${describe(value)} is not a number or a boolean`);
  }
  gather(nested, 0);

  const dtype = wanted ?? defaultDType(items);
  const data = allocate(dtype, items.length);
  for (const [at, item] of items.entries()) store(data, dtype, at, item);
  return { data, dtype, shape };
}

/** The dtype of a list of `items` when the call names none. */
export function defaultDType(items: Item[]): DType {
  if (items.some((item) => item instanceof Complex)) return "complex64";
  if (items.length === 0 || items.some((item) => typeof item === "number")) return "float32";
  return items.some((item) => typeof item === "bigint") ? "int64" : "bool";
}

function store(data: TypedArray, dtype: DType, at: number, item: Item): void {
  const [re, im] = item instanceof Complex ? [item.re, item.im] : [Number(item), 0];
  if (isComplex(dtype)) {
    (data as Float64Array).set([re, im], 2 * at);
    return;
  }
  const isInteger = dtype.includes("int");
  let fits = im === 0 && (!isInteger || Number.isFinite(re));
  if (fits && isInteger) {
    const whole = typeof item === "bigint" ? item : BigInt(Math.trunc(re));
    data[at] = itemsize(dtype) === 8 ? whole : Number(whole);
    fits = BigInt(data[at] as number | bigint) === whole;
  } else if (fits) data[at] = dtype === "bool" ? Number(re !== 0) : re;
  if (!fits) throw new RangeError(`array: ${item} is out of range for ${dtype}`);
}

export function toNested({ data, dtype, shape }: HostArray): Nested {
  let at = 0;
  function take(axis: number): Nested {
    const length = shape[axis];
    if (length !== undefined) return Array.from({ length }, () => take(axis + 1));
    const value = data[at++] as number;
    if (isComplex(dtype)) return new Complex(value, data[at++] as number);
    return dtype === "bool" ? value !== 0 : value;
  }
  return take(0);
}
