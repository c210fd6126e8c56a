// Everything that touches the page. Text only ever enters it as text nodes.

import type { Explanation, NDArray } from "wgarray";

const PALETTE = [0x0b0d1e, 0x27206b, 0x6b2a91, 0xc23d7d, 0xf7775a, 0xfdc56b, 0xfff8dc];
/** A matrix with a side shorter than this is shown as numbers. */
const MIN_PICTURE_SIDE = 16;
const SYNTAX =
  /(\/\/.*)|\b(fn|let|var|const|struct|alias|return|if|else|for|while)\b|(@\w+|\b\d[\w.]*)/g;

export function element<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

function create<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  text: string,
  className = "",
): HTMLElementTagNameMap[K] {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

/** Fills a container with buttons, of which at most one is pressed. */
export function choices(id: string, labels: string[], choose: (n: number) => void): void {
  const buttons = labels.map((label) => create("button", label));
  for (const [n, button] of buttons.entries()) {
    button.addEventListener("click", () => {
      for (const other of buttons) other.ariaPressed = String(other === button);
      choose(n);
    });
  }
  element(id).replaceChildren(...buttons);
  buttons[0]?.click();
}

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
    element("numbers").textContent = await result.text();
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
  element("bytes").textContent =
    moved < 1 << 16 ? `${moved} B` : `${(moved / 2 ** 20).toFixed(1)} MiB`;
  element("wgsl").replaceChildren();
  const labels = kernels.map(({ name }, n) => `${n + 1} ${name.split("(")[0]}`);
  choices("kernels", labels, (n) => {
    const { name, stores, wgsl } = kernels[n] as Explanation["kernels"][number];
    const notes = [name, ...stores.map((stored) => `stores ${stored}`)];
    const source = `${notes.map((note) => `// ${note}\n`).join("")}\n${wgsl ?? ""}`;
    element("wgsl").replaceChildren(...highlighted(source));
  });
}

function highlighted(source: string): (Node | string)[] {
  // Splitting on three groups gives plain text, and then one entry for each group.
  const classes = ["", "comment", "keyword", "literal"];
  return source
    .split(SYNTAX)
    .flatMap((text, n) => (!text ? [] : n % 4 ? create("span", text, classes[n % 4]) : text));
}

export function showError(message: string): void {
  element("error").textContent = message;
  element("result").classList.toggle("stale", message !== "");
}
