// Elements on the host: typed arrays and nested lists.

import { describe, Float } from "./call.js";
import type { DType } from "./generated/operations.js";

/** The typed array that holds each dtype. */
export interface Elements {
  bool: Uint8Array<ArrayBuffer>;
  int32: Int32Array<ArrayBuffer>;
  uint32: Uint32Array<ArrayBuffer>;
  float32: Float32Array<ArrayBuffer>;
}

export type TypedArray = Uint8Array | Int32Array | Uint32Array | Float32Array;

/** A number, or lists of them to any depth. */
export type Nested = number | boolean | readonly Nested[];

const STORAGE = {
  float32: Float32Array,
  int32: Int32Array,
  uint32: Uint32Array,
  bool: Uint8Array,
} satisfies Record<DType, unknown>;

const DTYPES = Object.keys(STORAGE) as DType[];
const MAX_RANK = 32;

export function checkDType(op: string, dtype: unknown): asserts dtype is DType {
  if (!DTYPES.includes(dtype as DType)) {
    throw new TypeError(`${op}: dtype must be one of ${DTYPES.join(", ")}, not ${describe(dtype)}`);
  }
}

export function itemsize(dtype: DType): number {
  return STORAGE[dtype].BYTES_PER_ELEMENT;
}

export function allocate<D extends DType>(dtype: D, count: number): Elements[D] {
  return new STORAGE[dtype](count) as Elements[D];
}

export function holds(data: unknown, dtype: DType): data is TypedArray {
  return (
    ArrayBuffer.isView(data) && (data as TypedArray)[Symbol.toStringTag] === STORAGE[dtype].name
  );
}

export function bytesOf(data: ArrayBufferView): Uint8Array {
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}

export interface HostArray {
  data: TypedArray;
  dtype: DType;
  shape: number[];
}

/** `data` in the form that the device stores: as `wanted` if that takes no conversion. */
export function fromHost(data: unknown, wanted: DType | undefined): HostArray {
  if (!ArrayBuffer.isView(data)) return fromNested(data, wanted);
  const dtype = [wanted ?? [], DTYPES].flat().find((candidate) => holds(data, candidate));
  if (dtype === undefined) throw new TypeError(`array: no dtype is held by ${describe(data)}`);
  const typed = data as TypedArray;
  const normal = dtype === "bool" ? typed.map((byte) => (byte ? 1 : 0)) : typed;
  return { data: normal, dtype, shape: [typed.length] };
}

function fromNested(nested: unknown, wanted: DType | undefined): HostArray {
  const shape: number[] = [];
  let first = nested;
  for (; Array.isArray(first) && shape.length <= MAX_RANK; first = first[0])
    shape.push(first.length);
  if (shape.length > MAX_RANK) throw new RangeError(`array: more than ${MAX_RANK} dimensions`);

  const dtype = wanted ?? (typeof first === "boolean" ? "bool" : "float32");
  const data = allocate(dtype, product(shape));
  let at = 0;
  function fill(given: unknown, axis: number): void {
    const value = given instanceof Float ? given.valueOf() : given;
    if (Array.isArray(value) ? value.length !== shape[axis] : axis < shape.length) {
      throw new TypeError(
        `array: the lists are ragged, and do not have shape [${shape.join(", ")}]`,
      );
    }
    if (Array.isArray(value)) {
      for (const item of value) fill(item, axis + 1);
      return;
    }
    if (typeof value !== "number" && typeof value !== "boolean") {
      throw new TypeError(`array: ${describe(value)} is not a number or a boolean`);
    }
    if (dtype === "bool" && wanted === undefined && typeof value !== "boolean") {
      throw new TypeError("array: booleans are mixed with numbers; name a dtype");
    }
    data[at] = dtype === "bool" ? Number(Number(value) !== 0) : Number(value);
    if (dtype.includes("int") && data[at] !== Math.trunc(Number(value))) {
      throw new RangeError(`array: ${value} is out of range for ${dtype}`);
    }
    at++;
  }
  fill(nested, 0);
  return { data, dtype, shape };
}

export function toNested({ data, dtype, shape }: HostArray): Nested {
  let at = 0;
  function take(axis: number): Nested {
    const length = shape[axis];
    if (length !== undefined) return Array.from({ length }, () => take(axis + 1));
    const value = data[at++] as number;
    return dtype === "bool" ? value !== 0 : value;
  }
  return take(0);
}

export function product(shape: readonly number[]): number {
  return shape.reduce((count, length) => count * length, 1);
}
