// `.safetensors` files: from bytes to named arrays and back, for `Device`. The format's crate is not
// used, because it would add a JSON parser to the module, and the elements would pass through its memory.

import { checkOptions, describe, isCount, isOptions } from "./checks.js";
import type { Device } from "./device.js";
import { bytesOf, DTYPES, itemsize, product } from "./elements.js";
import { checkNamed, fileBytes, littleEndian } from "./files.js";
import type { DType } from "./generated/operations.js";
import type { NDArray } from "./ndarray.js";

/** A tensor, as the header describes it. */
interface Entry {
  dtype: string;
  shape: number[];
  data_offsets: [start: number, end: number];
}

const METADATA = "__metadata__";
const LENGTH_BYTES = 8;
/** The format's own limit. */
const MAX_HEADER = 100_000_000;

/** The format's name for a dtype, such as `F32`. It has none for `complex128`. */
function code(dtype: DType): string | undefined {
  if (dtype === "complex128") return undefined;
  const letters = dtype === "bool" ? dtype : dtype.slice(0, dtype === "bfloat16" ? 2 : 1);
  return letters.toUpperCase() + dtype.replace(/\D+/, "");
}

const dtypeOf = (entry: Entry) => DTYPES.find((dtype) => code(dtype) === entry.dtype);

const areCounts = (list: unknown): list is number[] => Array.isArray(list) && list.every(isCount);

function isEntry(value: unknown): value is Entry {
  const { dtype, shape, data_offsets } = (value ?? {}) as Partial<Entry>;
  return (
    typeof dtype === "string" &&
    areCounts(shape) &&
    areCounts(data_offsets) &&
    data_offsets.length === 2 &&
    data_offsets[0] <= data_offsets[1]
  );
}

/**
 * An open `.safetensors` file, whose bytes must not change meanwhile. A tensor is uploaded only when
 * it is asked for, so others may be huge or of unsupported dtypes.
 */
export class SafetensorsReader {
  /** The file's own notes, such as `format: "pt"`. */
  readonly metadata: Readonly<Record<string, string>>;
  readonly #device: Device;
  readonly #data: Uint8Array;
  readonly #entries: Map<string, Entry>;

  /** @internal */
  constructor(device: Device, given: unknown) {
    const file = fileBytes("parse_safetensors", given);
    const [{ [METADATA]: notes, ...table }, start] = header(file);
    [this.#device, this.#data] = [device, file.subarray(start)];
    this.metadata = (notes ?? {}) as Record<string, string>;
    this.#entries = entries(table, this.#data.length);
  }

  /** The names of the tensors, in the order in which they lie. */
  get names(): string[] {
    return [...this.#entries.keys()];
  }

  /** Uploads one tensor. */
  get(name: string): NDArray {
    const [op, entry] = [`safetensors.get(${describe(name)})`, this.#entries.get(name)];
    if (!entry) {
      throw new Error(`${op}: there is no such tensor, only ${describe(this.names.join(", "))}`);
    }
    const [dtype, data] = [dtypeOf(entry), this.#data.subarray(...entry.data_offsets)];
    if (!dtype) throw new Error(`${op}: dtype ${describe(entry.dtype)} is not supported`);
    return this.#device.upload(op, { dtype, shape: entry.shape, data });
  }
}

const refusal = (cause: string) => new Error(`parse_safetensors: ${cause}`);

/** A file's table, and where the elements start. */
function header(file: Uint8Array): [table: Record<string, unknown>, end: number] {
  if (file.length < LENGTH_BYTES)
    throw refusal(`it has only ${file.length} bytes, and so no header`);
  const first = file.subarray(0, LENGTH_BYTES);
  const [length, text] = [littleEndian(first), String.fromCharCode(...first)];
  if (text === "version ")
    throw refusal("it is a Git LFS pointer; run `git lfs pull` to get the file");
  if (length > MAX_HEADER) {
    throw refusal(`it is not a .safetensors file: it starts with ${describe(text)}`);
  }
  const end = LENGTH_BYTES + length;
  if (end > file.length) throw refusal("it is truncated within its header");
  try {
    // A decoder takes no shared memory, so it gets a copy.
    const table: unknown = JSON.parse(new TextDecoder().decode(file.slice(LENGTH_BYTES, end)));
    if (!isOptions(table)) throw new Error(`it is ${describe(table)}`);
    return [table as Record<string, unknown>, end];
  } catch (error) {
    throw refusal(`its header is damaged: ${(error as Error).message}`);
  }
}

/** The tensors of a table in their order, which must cover the file's `bytes` of data exactly. */
function entries(table: Record<string, unknown>, bytes: number): Map<string, Entry> {
  const damaged = (name: string, fault: string) =>
    refusal(`its header is damaged: the tensor ${describe(name)} ${fault}`);
  const all = Object.entries(table).map(([name, entry]): [string, Entry] => {
    if (!isEntry(entry)) throw damaged(name, "needs a dtype, a shape and two offsets");
    return [name, entry];
  });
  all.sort(([, { data_offsets: a }], [, { data_offsets: b }]) => a[0] - b[0] || a[1] - b[1]);
  let covered = 0;
  for (const [name, entry] of all) {
    const [[start, end], dtype] = [entry.data_offsets, dtypeOf(entry)];
    if (start !== covered) throw damaged(name, `starts at ${start}, not at ${covered}`);
    if (dtype && end - start !== product(entry.shape) * itemsize(dtype)) {
      throw damaged(name, `has ${end - start} bytes, which do not fit its shape`);
    }
    covered = end;
  }
  if (covered !== bytes) {
    const fault = covered > bytes ? "is truncated" : "has bytes to spare";
    throw refusal(`it ${fault}: its tensors take ${covered} bytes, but it has ${bytes}`);
  }
  return new Map(all);
}

/** @internal */
export async function toSafetensors(
  arrays: Readonly<Record<string, NDArray>>,
  options: { metadata?: Readonly<Record<string, string>> },
): Promise<Uint8Array<ArrayBuffer>> {
  const op = "to_safetensors";
  checkOptions(op, options, ["metadata"]);
  const { metadata = {} } = options;
  if (!isOptions(metadata) || Object.values(metadata).some((note) => typeof note !== "string")) {
    throw new TypeError(`${op}: metadata must be an object of strings`);
  }
  checkNamed(op, arrays, (name) => {
    const { dtype } = arrays[name]!;
    if (!code(dtype)) return `is ${dtype}, which the format lacks`;
    if (name === METADATA) return "is the format's own name";
  });
  const all = Object.entries(arrays);
  // With the widest first, every array is aligned.
  all.sort(([, a], [, b]) => itemsize(b.dtype) - itemsize(a.dtype));
  let end = 0;
  const table = all.map(([name, { dtype, shape, size }]) => {
    const data_offsets = [end, (end += size * itemsize(dtype))] as const;
    return [name, { dtype: code(dtype), shape, data_offsets }] as const;
  });
  const text = new TextEncoder().encode(
    JSON.stringify({ [METADATA]: options.metadata, ...Object.fromEntries(table) }),
  );
  const start = LENGTH_BYTES + Math.ceil(text.length / 8) * 8;
  const file = new Uint8Array(start + end).fill(" ".charCodeAt(0), LENGTH_BYTES, start);
  file.set(bytesOf(BigUint64Array.of(BigInt(start - LENGTH_BYTES))));
  file.set(text, LENGTH_BYTES);
  // All the reads start at the call, so a scope may then dispose the arrays.
  const reads = table.map(([, { data_offsets }], n) => {
    const part = file.subarray(start).subarray(...data_offsets);
    return all[n]![1].handle(op).read((mapped: Uint8Array) =>
      part.set(mapped.subarray(0, part.length)),
    );
  });
  await Promise.all(reads);
  return file;
}
