// What the playground and the gallery share. Text only ever enters a page as text nodes.

/** Comments, keywords and literals, of WGSL and of TypeScript. */
const SYNTAX =
  /(\/\/.*|\/\*.*?\*\/)|\b(fn|let|var|const|struct|alias|return|if|else|for|while|import|export|function|async|await|new)\b|(@\w+|\b\d[\w.]*|"[^"\n]*")/g;

export const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
export const nextFrame = (): Promise<number> => new Promise(requestAnimationFrame);

export function element<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

export function create<K extends keyof HTMLElementTagNameMap>(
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

export function highlighted(source: string): (Node | string)[] {
  // Splitting on three groups gives plain text, and then one entry for each group.
  const classes = ["", "comment", "keyword", "literal"];
  return source
    .split(SYNTAX)
    .flatMap((text, n) => (!text ? [] : n % 4 ? create("span", text, classes[n % 4]) : text));
}

export function inBytes(count: number): string {
  return count < 1 << 16 ? `${count} B` : `${(count / 2 ** 20).toFixed(1)} MiB`;
}

export function showError(message: string): void {
  element("error").textContent = message;
  element("result").classList.toggle("stale", message !== "");
}
