// Opens the device of the playground or the gallery, and another when that one is lost.

import { Device } from "wgarray";

import { create, element, showError } from "./page.js";

/** A page's time with one device. */
export interface Session {
  gpu: Device;
  /** Aborts when the device is gone, and all work on it must end. */
  signal: AbortSignal;
  /** Shows an error, and ends the session if the device has not survived it. */
  report(message: string): void;
}

/** Calls `start` for each device in turn. Without WebGPU, advice replaces the page's content. */
export async function withDevice(start: (session: Session) => void): Promise<void> {
  let gpu = await Device.request().catch(showAdvice);
  while (gpu) gpu = await offerDevice(await runSession(gpu, start));
}

/** Resolves, with the reason, once the device is of no more use. */
async function runSession(gpu: Device, start: (session: Session) => void): Promise<string> {
  // Chrome has `adapterInfo` from version 132.
  const { vendor = "", architecture = "", description } = gpu.webgpu.adapterInfo ?? {};
  element("adapter").textContent = description || `${vendor} ${architecture}`;
  // For the console, and the tests.
  Object.assign(window, { gpu });

  const controller = new AbortController();
  const { signal } = controller;
  const reason = await new Promise<string>((end) => {
    void gpu.webgpu.lost.then(({ message }) => end(`The GPU device was lost. ${message}`));
    function report(message: string): void {
      if (signal.aborted) return;
      showError(message);
      probe(gpu).catch((error: Error) => end(`The GPU device was lost: ${error.message}`));
    }
    start({ gpu, signal, report });
  });
  controller.abort();
  gpu.dispose();
  return reason;
}

/** Rejects if the device has failed for good. One that ran out of memory has, though WebGPU keeps it. */
const probe = async (gpu: Device): Promise<number> => gpu.scope(() => gpu.array([0]).item());

/** Shows `message` beside a button that opens a device, until a press of that button succeeds. */
async function offerDevice(message: string): Promise<Device> {
  const button = element("reopen");
  showError(message);
  button.hidden = false;
  await new Promise((pressed) => button.addEventListener("click", pressed, { once: true }));
  button.hidden = true;
  return Device.request().catch((error: Error) => offerDevice(error.message));
}

function showAdvice(error: Error): undefined {
  const advice = Object.assign(create("section", "", "panel"), { id: "unsupported" });
  const cause = Object.assign(create("p", error.message), { id: "cause" });
  advice.append(create("h2", "This page needs WebGPU"), cause);
  document.querySelector("main")?.replaceWith(advice);
}
