// What the gallery asks of a demo.

import type { Device, NDArray } from "wgarray";

/** A place on the canvas, from −1 to 1 rightwards and downwards, and its move since the last frame. */
export interface Pointer {
  x: number;
  y: number;
  dx: number;
  dy: number;
}

/** An example for `prepare`. */
export const POINTER: Pointer = { x: 0, y: 0, dx: 0, dy: 0 };

/** The page disposes `state` and `step` when it leaves the demo. */
export interface Demo {
  /** The arrays that change from frame to frame. */
  state?: Record<string, NDArray | NDArray[]>;
  /** The prepared function that `frame` runs. */
  step: { dispose(): void };
  /** Advances by a sixtieth of a second, and draws. */
  frame(pointer: Pointer, seconds: number): void;
}

/** Sets a demo up. The setup and each frame run in a scope, which releases their temporaries. */
export type Start = (gpu: Device, canvas: HTMLCanvasElement) => Demo | Promise<Demo>;
