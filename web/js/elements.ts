// Elements on the host: typed arrays and nested lists.

import { describe } from "./checks.js";
import type { DType } from "./generated/operations.js";
import { Complex, Float } from "./scalars.js";

/** The typed array that holds each dtype. A complex number takes two of its elements. */
export interface Elements {
  bool: Uint8Array<ArrayBuffer>;
  int8: Int8Array<ArrayBuffer>;
  int16: Int16Array<ArrayBuffer>;
  int32: Int32Array<ArrayBuffer>;
  int64: BigInt64Array<ArrayBuffer>;
  uint8: Uint8Array<ArrayBuffer>;
  uint16: Uint16Array<ArrayBuffer>;
  uint32: Uint32Array<ArrayBuffer>;
  uint64: BigUint64Array<ArrayBuffer>;
  float16: Float16Array<ArrayBuffer>;
  /** The bits, since JavaScript has no such array. */
  bfloat16: Uint16Array<ArrayBuffer>;
  float32: Float32Array<ArrayBuffer>;
  float64: Float64Array<ArrayBuffer>;
  complex64: Float32Array<ArrayBuffer>;
  complex128: Float64Array<ArrayBuffer>;
}

/** Any typed array that can be uploaded or read into. */
export type TypedArray =
  | Int8Array
  | Int16Array
  | Int32Array
  | BigInt64Array
  | Uint8Array
  | Uint8ClampedArray
  | Uint16Array
  | Uint32Array
  | BigUint64Array
  | Float16Array
  | Float32Array
  | Float64Array;

/** An element: `bigint` for the 64-bit integers. */
export type Item = number | bigint | boolean | Complex;

/** An element, or lists of them to any depth. */
export type Nested = Item | readonly Nested[];

/** By name, since a browser may lack `Float16Array`. The first that a typed array fits is its own. */
const STORAGE: Record<DType, string> = {
  int8: "Int8Array",
  int16: "Int16Array",
  int32: "Int32Array",
  int64: "BigInt64Array",
  uint8: "Uint8Array",
  uint16: "Uint16Array",
  uint32: "Uint32Array",
  uint64: "BigUint64Array",
  float16: "Float16Array",
  float32: "Float32Array",
  float64: "Float64Array",
  bool: "Uint8Array",
  complex64: "Float32Array",
  complex128: "Float64Array",
  bfloat16: "Uint16Array",
};

/** @internal */
export const DTYPES = Object.keys(STORAGE) as DType[];
const MAX_RANK = 32;

export const isDType = (value: unknown): value is DType => DTYPES.includes(value as DType);

export function checkDType(op: string, dtype: unknown): asserts dtype is DType {
  if (!isDType(dtype)) {
    throw new TypeError(`${op}: dtype must be one of ${DTYPES.join(", ")}, not ${describe(dtype)}`);
  }
}

export function itemsize(dtype: DType): number {
  return dtype === "bool" ? 1 : Number(dtype.replace(/\D+/, "")) / 8;
}

export const isComplex = (dtype: DType): boolean => dtype.startsWith("complex");

export function allocate<D extends DType>(dtype: D, count: number): Elements[D] {
  const Storage = Reflect.get(globalThis, STORAGE[dtype]);
  if (!Storage) throw new Error(`this browser has no ${STORAGE[dtype]}; go through "float32"`);
  return new Storage(isComplex(dtype) ? 2 * count : count);
}

export function holds(data: unknown, dtype: DType): data is TypedArray {
  const name = ArrayBuffer.isView(data) ? String((data as TypedArray)[Symbol.toStringTag]) : "";
  return name.replace("Clamped", "") === STORAGE[dtype];
}

export function bytesOf(data: ArrayBufferView): Uint8Array {
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}

export interface HostArray {
  data: TypedArray;
  dtype: DType;
  shape: number[];
}

/** `data` as bytes to upload: already as `wanted` if it is a list, pairs of complex parts, or bits of bfloat16. */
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

export function product(shape: readonly number[]): number {
  return shape.reduce((count, length) => count * length, 1);
}
