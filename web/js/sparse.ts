// oxlint-disable no-unsafe-declaration-merging -- the static block defines the merged method

import { describe } from "./checks.js";
import type { Device } from "./device.js";
import type { DType, Functions } from "./generated/operations.js";
import { defineDisposal, defineInspection } from "./methods.js";
import { NDArray } from "./ndarray.js";
import { disposed, track, untrack } from "./scope.js";
import type { Operand } from "./types.js";

type Arrays = readonly [data: NDArray, indices: NDArray, indptr: NDArray];
type Lengths = readonly [rows: number, columns: number];

export interface Csr extends Disposable {}

/**
 * A sparse matrix in compressed rows, as SciPy's `csr_array`. Like an array, it is a lazy value, and
 * ends with `dispose`, `using` or its scope. It shares no handle with the arrays that it takes or gives.
 */
export class Csr {
  /** The device that holds the matrix. */
  readonly device: Device;
  /** The numbers of rows and of columns. */
  readonly shape: Lengths;
  #arrays: Arrays | undefined;

  static {
    defineDisposal(this);
    defineInspection(this);
  }

  private constructor(arrays: Arrays, [rows, columns]: Lengths) {
    this.device = arrays[0].device;
    this.shape = Object.freeze([rows, columns] as const);
    this.#arrays = arrays;
    // A scope disposes the matrix as a whole, or spares it if it is returned.
    for (const array of arrays) array.keep();
    track(this);
  }

  /** The matrix with each of `values` at its row and its column. Values at one place are added. */
  static async from_triplets(
    values: NDArray,
    rows: NDArray,
    columns: NDArray,
    shape: Lengths,
  ): Promise<Csr> {
    const functions = functionsOf("csr_from_triplets", values);
    const arrays = functions.csr_from_triplets(values, rows, columns, shape);
    // The caller may change its list during the wait.
    const lengths: Lengths = [shape[0], shape[1]];
    return new Csr(await arrays, lengths);
  }

  /** The nonzero elements of a matrix. */
  static async from_dense(x: NDArray): Promise<Csr> {
    const functions = functionsOf("csr_from_dense", x);
    const shape = x.shape as [number, number];
    return new Csr(await functions.csr_from_dense(x), shape);
  }

  /**
   * The matrix of SciPy's three arrays. A column out of range, or row pointers that do not rise from 0
   * to the number of entries, are an error when a result is read.
   */
  static from_arrays(data: NDArray, indices: NDArray, indptr: NDArray, shape: Lengths): Csr {
    const functions = functionsOf("csr_from_arrays", data);
    return new Csr(functions.csr_from_arrays(data, indices, indptr, shape), shape);
  }

  /** The type of the entries. */
  get dtype(): DType {
    return this.#live("dtype")[0].dtype;
  }

  /** The number of stored entries, of which some may be zero. */
  get nnz(): number {
    return this.#live("nnz")[0].size;
  }

  /** The value of each entry, row after row. */
  get data(): NDArray {
    return this.#live("data")[0].copy();
  }

  /** The int32 column of each entry. */
  get indices(): NDArray {
    return this.#live("indices")[1].copy();
  }

  /** The int32 position of each row's first entry, and then the number of entries. */
  get indptr(): NDArray {
    return this.#live("indptr")[2].copy();
  }

  /** The product with a vector or a dense matrix. */
  matmul(x: NDArray): NDArray {
    return this.#functions.csr_matmul(...this.#live("matmul"), this.shape, x);
  }

  /** The transpose. It takes a sort. */
  transpose(): Csr {
    const arrays = this.#functions.csr_transpose(...this.#live("transpose"), this.shape);
    return new Csr(arrays, [this.shape[1], this.shape[0]]);
  }

  /** The `k`th diagonal as a dense vector. The main one is 0, and those above it are positive. */
  diagonal(k = 0): NDArray {
    return this.#functions.csr_diagonal(...this.#live("diagonal"), this.shape, k);
  }

  /** The dense matrix. */
  to_dense(): NDArray {
    return this.#functions.csr_to_dense(...this.#live("to_dense"), this.shape);
  }

  /** The matrix with each entry times a number, or times an array of one element. */
  scale(factor: Operand): Csr {
    return new Csr(
      this.#functions.csr_scale(...this.#live("scale"), this.shape, factor),
      this.shape,
    );
  }

  /** The dtype, the shape and the number of entries. */
  toString(): string {
    return this.#arrays
      ? `Csr(${this.dtype}, [${this.shape.join(", ")}], ${this.nnz} entries)`
      : "Csr(disposed)";
  }

  /** Takes the matrix out of every scope that is running, so that it outlives them. */
  keep(): this {
    untrack(this);
    return this;
  }

  /** Lets go of the matrix. Results that were made from it are unharmed. */
  dispose(): void {
    for (const array of this.#arrays ?? []) array.dispose();
    this.#arrays = undefined;
  }

  get #functions(): Functions {
    return this.device as Device & Functions;
  }

  #live(op: string): Arrays {
    if (this.#arrays) return this.#arrays;
    throw disposed(op, "matrix");
  }
}

/** An array's device, with the `csr_` functions that its public type leaves out. */
function functionsOf(op: string, array: unknown): Functions {
  if (array instanceof NDArray) return array.device as Device & Functions;
  throw new TypeError(`${op}: needs an array, not ${describe(array)}`);
}
