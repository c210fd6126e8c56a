/// <reference lib="esnext.disposable" preserve="true" />

export { Device } from "./device.js";
export { NDArray } from "./ndarray.js";
export { float, type Float } from "./call.js";
export type { DType } from "./generated/operations.js";
export type { Elements, Nested, TypedArray } from "./elements.js";
export type * from "./types.js";
