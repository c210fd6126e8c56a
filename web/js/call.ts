// Carries a call's arguments into the WebAssembly module, which checks them against the table of
// calls. `Device` and `NDArray` make every call through here.

import { isNDArray } from "./brand.js";
import { describe, isOptions } from "./checks.js";
import { Call, KernelHandle, Operation, StreamHandle } from "./generated/core.js";
import { Complex, Float } from "./scalars.js";

/** The deepest nesting of lists that a parameter takes. The limit also stops a circular list. */
const MAX_DEPTH = 3;
const MAX_VALUES = 1 << 20;
const MAX_TEXT = 1 << 16;

/** Whether a value is an array of integers or flags, beside which -0 must count as an integer. */
function isWhole(value: unknown): boolean {
  return isNDArray(value) && /^(u?int|bool)/.test(value.dtype);
}

const operations = new Map<string, Operation>();

/** @internal The operation called `name`. */
export function operation(name: string): Operation {
  let found = operations.get(name);
  if (!found) operations.set(name, (found = new Operation(name)));
  return found;
}

/** An empty `Call` to reuse. Making and freeing one costs more than most operations do. */
let spare: Call | undefined;

/** @internal Hands `run` a call that holds `args`. A last plain object has the named arguments. */
export function withCall<T>(op: string, args: readonly unknown[], run: (call: Call) => T): T {
  const call = spare ?? new Call();
  spare = undefined;
  let values = 0;

  function push(value: unknown, depth: number): void {
    if (++values > MAX_VALUES) throw new RangeError(`${op}: more than ${MAX_VALUES} values`);
    if (isNDArray(value)) call.array(value.handle(op));
    else if (value instanceof KernelHandle) call.kernel(value);
    else if (value instanceof StreamHandle) call.stream(value);
    else if (value === null || value === undefined) call.null();
    else if (typeof value === "boolean") call.boolean(value);
    else if (Object.is(value, -0) && !args.some(isWhole)) call.float(-0);
    else if (Number.isSafeInteger(value)) call.safe_integer(value as number);
    else if (typeof value === "number" || value instanceof Float) call.float(value.valueOf());
    else if (value instanceof Complex) call.complex(value.re, value.im);
    else if (typeof value === "bigint" && BigInt.asIntN(128, value) === value) call.integer(value);
    else if (typeof value === "string" && value.length <= MAX_TEXT) call.text(value);
    else if (Array.isArray(value) && depth < MAX_DEPTH) {
      const count = value.length;
      for (let n = 0; n < count; n++) push(value[n], depth + 1);
      call.list(count);
    } else {
      const advice = ArrayBuffer.isView(value) ? "; upload it with `array` first" : "";
      throw new TypeError(`${op}: cannot take ${describe(value)}${advice}`);
    }
  }

  try {
    const last = args.at(-1);
    const named = isOptions(last) ? last : undefined;
    for (let n = 0; n < args.length - (named ? 1 : 0); n++) push(args[n], 0);
    for (const [name, value] of named ? Object.entries(named) : []) {
      push(value, 0);
      call.name(name);
    }
    const result = run(call);
    spare = call;
    return result;
  } catch (error) {
    call.free();
    throw error;
  }
}
