// Shows a result and its kernels.

import type { Explanation, NDArray } from "wgarray";

import { choices, element, highlighted, inBytes } from "../page.js";

const PALETTE = [0x0b0d1e, 0x27206b, 0x6b2a91, 0xc23d7d, 0xf7775a, 0xfdc56b, 0xfff8dc];
/** A matrix with a side shorter than this is shown as numbers. */
const MIN_PICTURE_SIDE = 16;

/** Starts to show a result, which may then be disposed. */
export async function showResult(result: NDArray): Promise<void> {
  const [height = 0, width = 0, channels = 1] = result.shape;
  const isPicture =
    result.ndim <= 3 && Math.min(height, width) >= MIN_PICTURE_SIDE && [1, 3, 4].includes(channels);
  const description = `${result.dtype} [${result.shape.join(", ")}]`;
  if (isPicture) {
    const image = channels === 1 ? stretched(result.astype("float32")) : result;
    image.draw(element<HTMLCanvasElement>("picture"), { colors: PALETTE });
  } else {
    element("numbers").textContent = await result.read_text();
  }
  element("shape").textContent = description;
  element("picture").hidden = !isPicture;
  element("numbers").hidden = isPicture;
}

/** From the least finite value to the greatest. */
function stretched(x: NDArray): NDArray {
  const low = x.isfinite().where(x, Infinity).min();
  const high = x.isfinite().where(x, -Infinity).max();
  return x.subtract(low).divide(high.subtract(low));
}

export function showKernels({ kernels }: Explanation): void {
  const moved = kernels.reduce((sum, kernel) => sum + kernel.bytes_read + kernel.bytes_written, 0);
  element("kernel-count").textContent = String(kernels.length);
  element("bytes").textContent = inBytes(moved);
  element("wgsl").replaceChildren();
  const labels = kernels.map(({ name }, n) => `${n + 1} ${name.split("(")[0]}`);
  choices("kernels", labels, (n) => {
    const { name, stores, wgsl } = kernels[n] as Explanation["kernels"][number];
    const notes = [name, ...stores.map((stored) => `stores ${stored}`)];
    const source = `${notes.map((note) => `// ${note}\n`).join("")}\n${wgsl ?? ""}`;
    element("wgsl").replaceChildren(...highlighted(source));
  });
}
