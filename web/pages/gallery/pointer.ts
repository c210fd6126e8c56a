// One pointer from mouse, touch and arrow keys. Left alone, it wanders.

import type { Pointer } from "./demo.js";

type Place = [x: number, y: number];

const KEY_STEP = 0.1;
const ARROWS: Record<string, Place> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
/** How much of the way to its target the pointer goes in a frame, so that a jump becomes a stroke. */
const EASING = 0.4;

const inside = (value: number): number => Math.max(-1, Math.min(1, value));

/** Returns a function that gives the pointer of each frame in turn. */
export function trackPointer(canvas: HTMLCanvasElement): (seconds: number) => Pointer {
  let [x, y] = [0, 0];
  let held: Place | undefined;

  function follow({ offsetX, offsetY }: PointerEvent): void {
    const { clientWidth, clientHeight } = canvas;
    held = [inside((2 * offsetX) / clientWidth - 1), inside((2 * offsetY) / clientHeight - 1)];
  }
  canvas.addEventListener("pointerdown", follow);
  canvas.addEventListener("pointermove", follow);
  canvas.addEventListener("keydown", (event) => {
    const arrow = ARROWS[event.key];
    if (!arrow || event.altKey || event.metaKey) return;
    event.preventDefault();
    const from = held ?? [x, y];
    held = [inside(from[0] + KEY_STEP * arrow[0]), inside(from[1] + KEY_STEP * arrow[1])];
  });
  for (const end of ["pointerleave", "blur"])
    canvas.addEventListener(end, () => (held = undefined));

  return (seconds) => {
    const to = held ?? [0.55 * Math.sin(1.3 * seconds), 0.45 * Math.sin(2.1 * seconds)];
    if (seconds === 0) [x, y] = to;
    const [dx, dy] = [EASING * (to[0] - x), EASING * (to[1] - y)];
    [x, y] = [x + dx, y + dy];
    return { x, y, dx, dy };
  };
}
