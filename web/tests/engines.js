// Starts Chromium, Firefox or Deno on `remote.js`, and evaluates functions there. They go by HTTP,
// which all three have, and which carries more than a browser's debugging pipe.

import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";

import { launch, serve, visit, WEB } from "./browser.js";

const PAGE = `<!doctype html><link rel="icon" href="data:,">
<script type="module" src="/tests/remote.js"></script>`;

const firefoxPreferences = ({ hostname, port }) => ({
  "dom.webgpu.enabled": true,
  "gfx.webgpu.ignore-blocklist": true,
  "dom.max_script_run_time": 0,
  "dom.allow_scripts_to_close_windows": true,
  // Nothing that would call home runs.
  "app.normandy.enabled": false,
  "app.update.disabledForTesting": true,
  "browser.newtabpage.enabled": false,
  "browser.region.network.url": "",
  "browser.safebrowsing.downloads.enabled": false,
  "browser.safebrowsing.malware.enabled": false,
  "browser.safebrowsing.phishing.enabled": false,
  "browser.startup.homepage_override.mstone": "ignore",
  "datareporting.healthreport.uploadEnabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "datareporting.usage.uploadEnabled": false,
  "dom.push.connection.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "extensions.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "services.settings.server": "data:,#remote-settings-dummy/v1",
  "toolkit.telemetry.enabled": false,
  // Whatever is left resolves no name, and ends at the tests' own server, which forwards nothing.
  "network.dns.disabled": true,
  "network.trr.mode": 5,
  "network.proxy.type": 1,
  "network.proxy.http": hostname,
  "network.proxy.http_port": Number(port),
  "network.proxy.ssl": hostname,
  "network.proxy.ssl_port": Number(port),
  "network.proxy.allow_bypass": false,
  "network.proxy.failover_direct": false,
});

/** Each starts its engine on the server at `url`, and returns a function that stops the engine. */
const ENGINES = {
  async chromium(url, fail) {
    const browser = await launch();
    const page = await visit(browser, `${url.origin}/remote`);
    page.on("crash", () => fail(new Error("Chromium's page crashed")));
    return async () => {
      await browser.close();
      if (page.complaints.length > 0) throw new Error(page.complaints.join("\n"));
    };
  },

  async firefox(url, fail, folder) {
    const line = (pair) => `user_pref(${pair.map((part) => JSON.stringify(part))});\n`;
    await writeFile(join(folder, "user.js"), Object.entries(firefoxPreferences(url)).map(line));
    const args = ["--headless", "--no-remote", "--profile", folder, `${url.origin}/remote`];
    const env = { HOME: folder, MOZ_CRASHREPORTER_DISABLE: "1", MOZ_REMOTE_SETTINGS_DEVTOOLS: "1" };
    return run("FIREFOX", args, env, fail);
  },

  deno(url, fail, folder) {
    const allowed = [`--allow-net=${url.host}`, `--allow-import=${url.host}`];
    const flags = ["--quiet", "--no-config", "--no-prompt", ...allowed];
    const env = { DENO_DIR: folder, DENO_NO_UPDATE_CHECK: "1" };
    return run("DENO", ["run", ...flags, `${url.origin}/tests/remote.js`], env, fail);
  },
};

/** The engines to test. `scripts/test full` names Firefox and Deno. */
export const ENGINE_NAMES = (process.env.ENGINES ?? "chromium").split(" ");

/** Runs the program that an environment variable names. Its output is shown only if it ends unasked. */
function run(variable, args, env, fail) {
  const program = process.env[variable];
  if (!program) throw new Error(`set ${variable}, or run \`scripts/test full\``);
  const child = spawn(program, args, { env: { ...process.env, ...env } });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  const ended = once(child, "exit").catch(String);
  ended.then((status) => fail(new Error(`${program} ended: ${status}\n${output}`)));
  return () => (child.kill(), ended);
}

/** Starts an engine. `evaluate(work, argument)` runs a function there, and passes JSON each way. */
export async function start(name) {
  const events = new EventEmitter();
  const server = await serve(WEB, {
    "/remote": (_, response) => response.setHeader("content-type", "text/html").end(PAGE),
    "/next": async (post, response) => events.emit("reply", await json(post), response),
  });
  let waiting, failure;
  function fail(error) {
    failure = error;
    events.emit("reply", { complaints: [] });
  }
  async function reply() {
    const [{ value, complaints }, response] = await once(events, "reply");
    if (failure) throw failure;
    waiting = response;
    if (complaints.length > 0) throw new Error(complaints.join("\n"));
    return value;
  }

  const folder = await mkdtemp(join(tmpdir(), `wgarray-${name}-`));
  let stop;
  async function close() {
    try {
      await stop?.();
    } finally {
      server.close();
      await rm(folder, { recursive: true, maxRetries: 5 });
    }
  }
  try {
    const ready = reply();
    stop = await ENGINES[name](new URL(server.url), fail, folder);
    await ready;
  } catch (error) {
    await close();
    throw error;
  }
  async function evaluate(work, argument) {
    if (failure) throw failure;
    waiting.end(JSON.stringify({ code: String(work), argument }));
    return reply();
  }
  return { evaluate, close };
}
