// Starts the gRPC servers, each on a free port of the loopback interface.

import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { inTime, newFolder, start, TOOLSET, until } from "../lab.js";

/** Takes `{services, fields, relays, roundTripMs}`, and gives `{address, relays, megabytes}`. */
export async function startEngine(options = {}) {
  const script = fileURLToPath(new URL("engine.js", import.meta.url));
  const child = start(process.execPath, [script, JSON.stringify(options)], {
    stdio: ["ignore", "ignore", "inherit", "ipc"],
  });
  return (await inTime("the generated engine", once(child, "message")))[0];
}

export function startDemo() {
  const home = newFolder("demo");
  const configuration = join(home, "demo", ".sgpt.json");
  start(TOOLSET, ["demo", join(home, "demo")], { env: { HOME: home }, stdio: "ignore" });
  return until(
    "the demo",
    () => existsSync(configuration) && /127\.0\.0\.1:\d+/.exec(readFileSync(configuration, "utf8"))?.[0],
  );
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

export async function startTemporal() {
  const port = await freePort();
  const address = `127.0.0.1:${port}`;
  const env = { PATH: process.env.PATH, HOME: newFolder("temporal"), TEMPORAL_VERSION_CHECK_DISABLED: "1" };
  const args = `server start-dev --headless --ip 127.0.0.1 --port ${port} --dynamic-config-value frontend.enableServerVersionCheck=false`;
  start("temporal", args.split(" "), { env, stdio: "ignore" });
  const describe = ["operator", "namespace", "describe", "--namespace", "default", "--address", address];
  await until("Temporal", () => promisify(execFile)("temporal", describe, { env }).catch(() => false));
  return address;
}
