// The plain numbers that JavaScript lacks. A page passes them to calls, and `tolist` returns some.

/** A number that counts as a float even when whole. */
export class Float {
  readonly #value: number;

  constructor(value: number) {
    this.#value = Number(value);
  }

  valueOf(): number {
    return this.#value;
  }
}

/** Marks a number as Python's `2.0` rather than `2`, so that integers combine with it to floats. */
export function float(value: number): Float {
  return new Float(value);
}

/** A complex number, as an operand or an element. */
export class Complex {
  readonly re: number;
  readonly im: number;

  constructor(re: number, im = 0) {
    this.re = Number(re);
    this.im = Number(im);
  }

  toString(): string {
    return `${this.re}${this.im < 0 ? "" : "+"}${this.im}j`;
  }
}

/** @internal */
export function isScalar(value: unknown): value is number | bigint | boolean | Float | Complex {
  const type = typeof value;
  if (type === "number" || type === "boolean" || type === "bigint") return true;
  return value instanceof Float || value instanceof Complex;
}
