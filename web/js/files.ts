// What the file formats share: a file's bytes, and the named arrays that are written to one.

import { isNDArray } from "./brand.js";
import { describe, isOptions } from "./checks.js";
import { bytesOf } from "./elements.js";
import type { DType } from "./generated/operations.js";

/** An array as it lies in a file. */
export interface StoredArray {
  dtype: DType;
  shape: number[];
  /** Whether the first axis varies fastest. */
  isFortran?: boolean;
  /** The elements, little-endian. */
  data: Uint8Array;
}

/** The bytes that a page has given as a file. */
export function fileBytes(op: string, file: unknown): Uint8Array {
  if (ArrayBuffer.isView(file)) return bytesOf(file);
  if (Object.prototype.toString.call(file).endsWith("ArrayBuffer]")) {
    return new Uint8Array(file as ArrayBuffer);
  }
  throw new TypeError(`${op}: needs an ArrayBuffer or a Uint8Array, not ${describe(file)}`);
}

/** The unsigned integer in little-endian `bytes`. */
export function littleEndian(bytes: Uint8Array): number {
  return bytes.reduceRight((n, byte) => n * 256 + byte, 0);
}

/** Refuses anything but an object of arrays, and each name for which `faultOf` gives a reason. */
export function checkNamed(
  op: string,
  arrays: unknown,
  faultOf: (name: string) => string | undefined,
): void {
  if (!isOptions(arrays)) {
    throw new TypeError(`${op}: needs an object of arrays, not ${describe(arrays)}`);
  }
  for (const [name, array] of Object.entries(arrays)) {
    const fault = isNDArray(array) ? faultOf(name) : `must be an NDArray, not ${describe(array)}`;
    if (fault) throw new TypeError(`${op}: ${describe(name)} ${fault}`);
  }
}
