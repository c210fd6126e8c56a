// NumPy's `.npz` archives: from bytes to named arrays and back, for `Device`.

import { checkOptions, describe } from "./checks.js";
import type { Device } from "./device.js";
import { checkNamed, fileBytes } from "./files.js";
import type { NDArray } from "./ndarray.js";
import { decode, MAX_HEADER } from "./npy.js";
import { members, pack, unpack, type Member } from "./zip.js";

/**
 * An open `.npz` archive, whose bytes must not change meanwhile. A member is unpacked only when it
 * is asked for, so others may be huge or of unsupported dtypes.
 */
export class NpzReader {
  readonly #device: Device;
  readonly #members = new Map<string, Member>();

  /** @internal */
  constructor(device: Device, file: unknown) {
    const op = "parse_npz";
    const all = members(fileBytes(op, file));
    if (!all) throw new Error(`${op}: it is not a .npz archive, or is truncated or damaged`);
    this.#device = device;
    for (const member of all.filter(({ name }) => !name.endsWith("/"))) {
      const name = member.name.replace(/\.npy$/, "");
      if (this.#members.has(name)) {
        throw new Error(`${op}: two of its members are named ${describe(name)}`);
      }
      this.#members.set(name, member);
    }
  }

  /** The names of the arrays, without `.npy`, in the order in which they were saved. */
  get names(): string[] {
    return [...this.#members.keys()];
  }

  /** Uploads one array, which belongs to no scope. */
  async get(name: string): Promise<NDArray> {
    const [op, member] = [`npz.get(${describe(name)})`, this.#members.get(name)];
    if (!member) {
      throw new Error(`${op}: there is no such array, only ${describe(this.names.join(", "))}`);
    }
    const limit = this.#device.webgpu.limits.maxBufferSize;
    if (member.size > limit + MAX_HEADER) {
      throw new RangeError(
        `${op}: it has ${member.size} bytes, but the device's limit is ${limit}`,
      );
    }
    const npy = decode(op, await unpack(op, member));
    if (npy.surplus > 0) throw new Error(`${op}: it has more bytes than its shape needs`);
    return this.#device.upload(op, npy);
  }
}

/** @internal */
export async function toNpz(
  arrays: Readonly<Record<string, NDArray>>,
  options: { compressed?: boolean },
): Promise<Uint8Array<ArrayBuffer>> {
  const op = "to_npz";
  checkOptions(op, options, ["compressed"]);
  const { compressed = false } = options;
  if (typeof compressed !== "boolean") {
    throw new TypeError(`${op}: compressed must be true or false, not ${describe(compressed)}`);
  }
  checkNamed(op, arrays, (name) => {
    if (name.includes("\0")) return "has a NUL, at which NumPy would end it";
    if (Object.hasOwn(arrays, `${name}.npy`)) {
      return "is there with .npy after it too, and NumPy would mix the two up";
    }
  });
  // All the reads start at the call, so a scope may then dispose the arrays.
  const files = Object.entries(arrays).map(async ([name, array]): Promise<[string, Uint8Array]> => [
    `${name}.npy`,
    await array.to_npy(),
  ]);
  return pack(op, await Promise.all(files), compressed);
}
