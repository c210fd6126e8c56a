import type { RowName } from "./rows.js";

/** As a method, so that libraries with different arrays fit one list. */
export type Formula<T> = { apply(a: T, b: T, c: T): T }["apply"];

/** A contestant, whose arrays are of type `T`. */
export interface Library<T = unknown> {
  name: string;
  version: string;
  device: GPUDevice;
  formulas: Partial<Record<RowName, Formula<T>>>;
  upload(values: Float32Array<ArrayBuffer>, shape: number[]): T;
  /** Applies a formula, leaves the inputs alive, and waits once for the device. */
  run(formula: Formula<T>, inputs: [T, T, T]): Promise<T>;
  read(array: T): Promise<ArrayLike<number>>;
  dispose(array: T): void;
}
