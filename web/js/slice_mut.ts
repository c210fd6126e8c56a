// A part of an array to write into, from `NDArray.slice_mut`.

import type { DType } from "./generated/operations.js";
import type { NDArray } from "./ndarray.js";
import { scope } from "./scope.js";
import type { IndexPart, Operand, Scalar } from "./types.js";

/** The kinds of dtypes, from the lowest to the highest. */
const KINDS = ["bool", "int", "float", "complex"];

/**
 * A part of an array, from {@link NDArray.slice_mut}. Each write into it changes that array at once.
 * Only `assign` and `fill` take an index with a mask. It holds no memory, and needs no disposal.
 */
export class SliceMut {
  readonly #array: NDArray;
  /** The index into the array, and then the index of each slice of a slice. */
  readonly #path: IndexPart[][];

  /** @internal */
  constructor(array: NDArray, path: IndexPart[][]) {
    this.#array = array;
    this.#path = path;
  }

  /** A part of this part. */
  slice_mut(...index: IndexPart[]): SliceMut {
    return new SliceMut(this.#array, [...this.#path, index]);
  }

  /** The elements as they are now, in an array that sees no later write. */
  to_array(): NDArray {
    return scope(() =>
      this.#path.reduce((part, index) => part.slice(...index), this.#array).copy(),
    );
  }

  /** Replaces the elements by `value`, which is broadcast to their shape and cast to their dtype. */
  assign(value: Operand): this {
    scope(() => assignAlong(this.#array, this.#path, value));
    return this;
  }

  /** Sets every element to one number. */
  fill(value: Scalar): this {
    return this.assign(value);
  }

  /** Replaces the elements by a function of them, which may not be of a higher kind of dtype. */
  update(f: (part: NDArray) => NDArray): this {
    return scope(() => {
      const result = f(this.to_array());
      const [from, to] = [result.dtype, this.#array.dtype];
      if (kindOf(from) <= kindOf(to)) return this.assign(result);
      throw new TypeError(`update: the result is ${from}, but the array is ${to}; cast the result`);
    });
  }

  /** NumPy's `+=`. */
  add_assign(value: Operand): this {
    return this.update((part) => part.add(value));
  }

  /** NumPy's `-=`. */
  subtract_assign(value: Operand): this {
    return this.update((part) => part.subtract(value));
  }

  /** NumPy's `*=`. */
  multiply_assign(value: Operand): this {
    return this.update((part) => part.multiply(value));
  }

  /** NumPy's `/=`. */
  divide_assign(value: Operand): this {
    return this.update((part) => part.divide(value));
  }

  /** NumPy's `//=`. */
  floor_divide_assign(value: Operand): this {
    return this.update((part) => part.floor_divide(value));
  }

  /** NumPy's `%=`. */
  remainder_assign(value: Operand): this {
    return this.update((part) => part.remainder(value));
  }

  /** NumPy's `**=`. */
  pow_assign(value: Operand): this {
    return this.update((part) => part.pow(value));
  }

  /** NumPy's `&=`. */
  bitwise_and_assign(value: Operand): this {
    return this.update((part) => part.bitwise_and(value));
  }

  /** NumPy's `|=`. */
  bitwise_or_assign(value: Operand): this {
    return this.update((part) => part.bitwise_or(value));
  }

  /** NumPy's `^=`. */
  bitwise_xor_assign(value: Operand): this {
    return this.update((part) => part.bitwise_xor(value));
  }

  /** NumPy's `<<=`. */
  bitwise_left_shift_assign(value: Operand): this {
    return this.update((part) => part.bitwise_left_shift(value));
  }

  /** NumPy's `>>=`. */
  bitwise_right_shift_assign(value: Operand): this {
    return this.update((part) => part.bitwise_right_shift(value));
  }
}

function assignAlong(array: NDArray, path: IndexPart[][], value: Operand): NDArray {
  const [index = [], ...inner] = path;
  const part = inner.length > 0 ? assignAlong(array.slice(...index).copy(), inner, value) : value;
  return array.assign(index, part);
}

function kindOf(dtype: DType): number {
  return KINDS.findIndex((kind) => dtype.includes(kind));
}
