// Recognises an `NDArray`, for the modules that `ndarray.ts` imports and that cannot import it back.

import type { Handle } from "./generated/core.js";

/** @internal The key of a property that only `NDArray.prototype` has. */
export const BRAND = Symbol("NDArray");

/** @internal The part of an `NDArray` that the modules below `ndarray.ts` use. */
export interface Branded {
  readonly dtype: string;
  readonly shape: number[];
  readonly size: number;
  handle(op: string): Handle;
}

/** @internal */
export function isNDArray(value: unknown): value is Branded {
  return typeof value === "object" && value !== null && BRAND in value;
}
