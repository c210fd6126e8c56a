// Zip archives in memory, for `npz.ts`: from an archive to its members, and from files to an archive.
// The browser deflates and inflates.

/** An entry of an archive's directory. */
export interface Member {
  name: string;
  flags: number;
  method: number;
  checksum: number;
  /** The number of bytes once it is unpacked. */
  size: number;
  packed: Uint8Array;
}

const [LOCAL, CENTRAL, END, END64_LOCATOR] = [0x04034b50, 0x02014b50, 0x06054b50, 0x07064b50];
const [STORED, DEFLATED] = [0, 8];
const [ENCRYPTED, UTF8] = [1, 1 << 11];
/** In a field of 16 or 32 bits, these say that the value is in one of 64. */
const [MAX16, MAX32] = [0xffff, 0xffffffff];
const END_BYTES = 22;

/** The members of an archive, or `undefined` if it is damaged or no archive. */
export function members(archive: Uint8Array): Member[] | undefined {
  try {
    return directory(archive);
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** Throws a `RangeError` for an offset that leads outside the archive, or to another record. */
function directory(archive: Uint8Array): Member[] {
  const view = new DataView(archive.buffer, archive.byteOffset, archive.length);
  const u16 = (at: number) => view.getUint16(at, true);
  const u32 = (at: number) => view.getUint32(at, true);
  const u64 = (at: number) => Number(view.getBigUint64(at, true));

  // A comment may follow the last record.
  let end = archive.length - END_BYTES;
  while (u32(end) !== END || end + END_BYTES + u16(end + 20) > archive.length) end--;
  const end64 = end >= 20 && u32(end - 20) === END64_LOCATOR ? u64(end - 12) : undefined;
  let [count, at] = end64 ? [u64(end64 + 32), u64(end64 + 48)] : [u16(end + 10), u32(end + 16)];

  const found: Member[] = [];
  for (; count > 0; count--) {
    const extras = at + 46 + u16(at + 28);
    const comment = extras + u16(at + 30);
    let extra = extras;
    while (extra < comment && u16(extra) !== 1) extra += 4 + u16(extra + 2);
    // The extra field 1 has those of these three that need 64 bits, in this order.
    let next = extra + 4;
    const wide = (value: number) => (value === MAX32 ? u64((next += 8) - 8) : value);
    const [size, length, local] = [wide(u32(at + 24)), wide(u32(at + 20)), wide(u32(at + 42))];
    const start = local + 30 + u16(local + 26) + u16(local + 28);
    if (u32(at) !== CENTRAL || u32(local) !== LOCAL || start + length > end) throw new RangeError();
    found.push({
      name: new TextDecoder().decode(archive.slice(at + 46, extras)),
      flags: u16(at + 8),
      method: u16(at + 10),
      checksum: u32(at + 16),
      size,
      packed: archive.subarray(start, start + length),
    });
    at = comment + u16(at + 32);
  }
  return found;
}

/** The bytes of a member. An error's message starts with `op`. */
export async function unpack(op: string, member: Member): Promise<Uint8Array> {
  const { flags, method, checksum, size, packed } = member;
  if (flags & ENCRYPTED) throw new Error(`${op}: it is encrypted`);
  if (method !== STORED && method !== DEFLATED) {
    throw new Error(`${op}: compression method ${method} is not supported`);
  }
  const inflate = () => through(new DecompressionStream("deflate-raw"), packed, size);
  const bytes = method === STORED ? packed : await inflate().catch(() => undefined);
  if (bytes?.length !== size) throw new Error(`${op}: it does not unpack to its ${size} bytes`);
  if (crc32(bytes) !== checksum) throw new Error(`${op}: its checksum is wrong`);
  return bytes;
}

/** An archive of files. It has no fields of 64 bits. */
export async function pack(
  op: string,
  files: [name: string, bytes: Uint8Array][],
  compressed: boolean,
): Promise<Uint8Array<ArrayBuffer>> {
  const [body, list]: [Uint8Array[], Uint8Array[]] = [[], []];
  let offset = 0;
  for (const [text, bytes] of files) {
    const name = new TextEncoder().encode(text);
    if (name.length > MAX16) throw new RangeError(`${op}: a name has over ${MAX16} bytes`);
    const packed = compressed ? await through(new CompressionStream("deflate-raw"), bytes) : bytes;
    // Version 2.0 can read it, and the date is 1 January 1980, as NumPy's is.
    const method = compressed ? DEFLATED : STORED;
    const words = [crc32(bytes), packed.length, bytes.length].flatMap(halves);
    const common = [20, UTF8, method, 0, 33, ...words, name.length, 0];
    const local = record(LOCAL, ...common);
    body.push(local, name, packed);
    list.push(record(CENTRAL, 20, ...common, 0, 0, 0, 0, 0, ...halves(offset)), name);
    offset += local.length + name.length + packed.length;
  }
  const [count, listed] = [files.length, total(list)];
  if (count >= MAX16 || files.some(([, bytes]) => Math.max(bytes.length, offset) >= MAX32)) {
    throw new RangeError(`${op}: an archive holds under ${MAX16} arrays and under 4 GiB`);
  }
  const end = record(END, 0, 0, count, count, ...halves(listed), ...halves(offset), 0);
  return joined([...body, ...list, end]);
}

const halves = (word: number) => [word & MAX16, word >>> 16];
const total = (parts: Uint8Array[]) => parts.reduce((sum, part) => sum + part.length, 0);

/** A signature and then fields of 16 bits, little-endian. */
function record(signature: number, ...fields: number[]): Uint8Array {
  return Uint8Array.from([...halves(signature), ...fields].flatMap((x) => [x & 255, x >> 8]));
}

function joined(parts: Uint8Array[]): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(total(parts));
  let at = 0;
  for (const part of parts) whole.set(part, (at += part.length) - part.length);
  return whole;
}

/** What a stream makes of `bytes`. It stops once that is longer than `most`. */
async function through(stream: GenericTransformStream, bytes: Uint8Array, most = Infinity) {
  // A browser inflates a whole chunk at once, so only small chunks bound the memory.
  const step = 1 << 14;
  let at = 0;
  const source = new ReadableStream({
    pull: (to) => (at < bytes.length ? to.enqueue(bytes.slice(at, (at += step))) : to.close()),
  });
  const reader = source.pipeThrough<Uint8Array>(stream).getReader();
  const parts: Uint8Array[] = [];
  for (let length = 0; length <= most;) {
    const { value } = await reader.read();
    if (!value) return joined(parts);
    parts.push(value);
    length += value.length;
  }
  await reader.cancel();
  throw new RangeError();
}

let table: Int32Array | undefined;

function crc32(bytes: Uint8Array): number {
  const steps = (table ??= Int32Array.from({ length: 256 }, (_, n) => {
    for (let bit = 0; bit < 8; bit++) n = (n >>> 1) ^ (n & 1 ? 0xedb88320 : 0);
    return n;
  }));
  let crc = -1;
  for (let at = 0; at < bytes.length; at++) crc = steps[(crc ^ bytes[at]!) & 255]! ^ (crc >>> 8);
  return ~crc >>> 0;
}
