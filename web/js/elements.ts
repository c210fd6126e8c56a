// The dtypes, and the typed array that holds the elements of each.

import { describe } from "./checks.js";
import type { DType } from "./generated/operations.js";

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

/**
 * Each dtype's typed array, by name, since a browser may lack `Float16Array`. An uploaded typed array
 * gets the first dtype that it fits.
 */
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

/** Whether `data` is the typed array of `dtype`. */
export function holds(data: unknown, dtype: DType): data is TypedArray {
  const name = ArrayBuffer.isView(data) ? String((data as TypedArray)[Symbol.toStringTag]) : "";
  return name.replace("Clamped", "") === STORAGE[dtype];
}

export function bytesOf(data: ArrayBufferView): Uint8Array {
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}

export function product(shape: readonly number[]): number {
  return shape.reduce((count, length) => count * length, 1);
}
