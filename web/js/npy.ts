// NumPy's `.npy` format: from a file's bytes to elements to upload, and back. The Rust crate's
// parser is not used, because the elements would then pass through the module's memory.

import { describe } from "./checks.js";
import { DTYPES, isComplex, itemsize, product } from "./elements.js";
import { littleEndian, type StoredArray } from "./files.js";
import type { DType } from "./generated/operations.js";

const SIGNATURE = "\x93NUMPY";
/** The longest header of version 1. Only structured dtypes need more. */
export const MAX_HEADER = 0xffff;
/** The elements start at a multiple of this, so that readers can map them. */
const ALIGNMENT = 64;

const UNSUPPORTED: [start: RegExp, meaning: string][] = [
  [/^\W*V|^\[/, " (structured)"],
  [/^\W*O/, " (pickled objects)"],
  [/^\W*[SU]/, " (strings)"],
  [/^\W*[Mm]/, " (dates or durations)"],
];

/** NumPy's code for a dtype, such as `f4`. NumPy saves bfloat16 as plain bytes, `V2`. */
const code = (dtype: DType) => (dtype === "bfloat16" ? "V" : dtype[0]!) + itemsize(dtype);

/** The array in a file, and the number of `surplus` bytes after its elements. */
export function decode(op: string, file: Uint8Array): StoredArray & { surplus: number } {
  const [text, start] = header(op, file);
  const field = (name: string, value: RegExp) =>
    new RegExp(`^{(?:.*,)?\\s*['"]${name}['"]\\s*:\\s*${value.source}\\s*[,}]`, "s").exec(
      text,
    )?.[1];
  const descr = field("descr", /('[^']*'|"[^"]*"|\[.*\])/);
  const order = field("fortran_order", /(True|False)/);
  // Python 2 ends long integers with an L.
  const lengths = field("shape", /\(\s*((?:\d+L?\s*,\s*)*(?:\d+L?\s*)?)\)/);
  if (!descr || !order || lengths === undefined) {
    throw new Error(`${op}: its header is malformed: ${describe(text)}`);
  }
  const dtype = DTYPES.find((one) => code(one) === descr.slice(1, -1).replace(/^[<>|=]/, ""));
  if (!dtype) {
    const meaning = UNSUPPORTED.find(([kind]) => kind.test(descr))?.[1] ?? "";
    throw new Error(`${op}: dtype ${descr.slice(0, 80)}${meaning} is not supported`);
  }

  const shape = Array.from(lengths.match(/\d+/g) ?? [], Number);
  const [needed, present] = [product(shape) * itemsize(dtype), file.length - start];
  if (!(needed <= present)) {
    const array = `shape [${shape.join(", ")}] of ${dtype}`;
    throw new Error(
      `${op}: it is truncated: ${array} needs ${needed} bytes, but it has ${present}`,
    );
  }
  let data = file.subarray(start, start + needed);
  if (descr[1] === ">") data = swapped(data, itemsize(dtype) / (isComplex(dtype) ? 2 : 1));
  return { dtype, shape, isFortran: order === "True", data, surplus: present - needed };
}

/** The text of a file's dictionary, and where the elements start. */
function header(op: string, file: Uint8Array): [text: string, end: number] {
  const refusal = (cause: string) => new Error(`${op}: ${cause}`);
  const signature = String.fromCharCode(...file.subarray(0, SIGNATURE.length));
  if (signature === "") throw refusal("it is empty");
  if (signature.startsWith("PK")) throw refusal("it is a .npz archive, not a .npy file");
  if (signature !== SIGNATURE) {
    throw refusal("it is not a .npy file: it does not start with \\x93NUMPY");
  }
  const [major = 1, minor = 0] = file.subarray(SIGNATURE.length, SIGNATURE.length + 2);
  if (![1, 2, 3].includes(major) || minor !== 0) {
    throw refusal(`format version ${major}.${minor} is not supported`);
  }
  const start = SIGNATURE.length + (major === 1 ? 4 : 6);
  const length = littleEndian(file.subarray(SIGNATURE.length + 2, start));
  if (length > MAX_HEADER) {
    throw refusal(`its header claims ${length} bytes, but the limit is ${MAX_HEADER}`);
  }
  if (start + length > file.length) throw refusal("it is truncated within its header");
  // A decoder takes no shared memory, so it gets a copy.
  const text = new TextDecoder().decode(file.slice(start, start + length));
  return [text.trim(), start + length];
}

/** A copy in which each number of `size` bytes has them in the other order. */
function swapped(data: Uint8Array, size: number): Uint8Array {
  return data.map((_, at) => data[at ^ (size - 1)]!);
}

/** A file with room for the elements, and the part of it that they belong in. */
export function encode(
  dtype: DType,
  shape: number[],
): [file: Uint8Array<ArrayBuffer>, data: Uint8Array] {
  const descr = (itemsize(dtype) === 1 ? "|" : "<") + code(dtype);
  const lengths = shape.length === 1 ? `${shape[0]},` : shape.join(", ");
  const text = `{'descr': '${descr}', 'fortran_order': False, 'shape': (${lengths}), }`;
  const start = SIGNATURE.length + 4;
  const end = Math.ceil((start + text.length + 1) / ALIGNMENT) * ALIGNMENT;
  const length = String.fromCharCode((end - start) & 255, (end - start) >> 8);
  const head = `${SIGNATURE}\x01\0${length}${text}`.padEnd(end - 1) + "\n";
  const file = new Uint8Array(end + product(shape) * itemsize(dtype));
  file.set(Array.from(head, (letter) => letter.charCodeAt(0)));
  return [file, file.subarray(end)];
}
