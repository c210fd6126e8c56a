import type { Device, NDArray } from "wgarray";

/** A place on the canvas, from −1 to 1 rightwards and downwards, and its move since the last frame. */
export interface Pointer {
  x: number;
  y: number;
  dx: number;
  dy: number;
}

export interface Demo {
  /** The arrays that last from frame to frame. The page disposes them when it leaves the demo. */
  state: NDArray[];
  /** Advances by a sixtieth of a second, and draws. */
  frame(pointer: Pointer, seconds: number): void;
}

/** Both this and each frame run in a scope, so their other arrays are released. */
export type Start = (gpu: Device, canvas: HTMLCanvasElement) => Demo | Promise<Demo>;
