// What the manual's examples may use without making it.

import * as wgarray from "wgarray";

declare global {
  var Device: typeof wgarray.Device;
  var gpu: wgarray.Device;
  var canvas: HTMLCanvasElement;
}

globalThis.Device = wgarray.Device;
globalThis.gpu = await Device.request();
globalThis.canvas = document.body.appendChild(document.createElement("canvas"));
