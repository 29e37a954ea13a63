// A private home folder with the demo's engine and workspace, a scripted model, and the packaged extension in code-server.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { chromium } from "playwright-core";
import { repository, vsix } from "../../scripts/paths.mjs";
import { serveModel } from "./model.mjs";
import { serve } from "./process.mjs";
import { Workbench } from "./workbench.mjs";

/** From the workspace, like every path here. */
export const EDITOR_DATA = "../.local/share/code-server";

const binary = path.resolve(process.env.TOOLSET_BIN || path.join(repository, "target/debug/toolset"));

// These quieten the workbench. None of them turns on a feature of the extension.
const SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.enableExperiments": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "chat.disableAIFeatures": true,
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "editor.minimap.enabled": false,
  "files.autoSave": "off",
  "git.enabled": false,
  "remote.autoForwardPorts": false,
};

const BROWSER_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

export class World {
  home = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), "toolset-")));
  folder = path.join(this.home, "demo");
  #stops = [() => fs.rmSync(this.home, { recursive: true, force: true, maxRetries: 5 })];

  /** Starts all but the editor, so that a test can lay out its files first. */
  async prepare() {
    this.model = await serveModel();
    this.#stops.push(this.model.stop);
    // An installed toolset must not stand in for the packaged one.
    const folders = process.env.PATH.split(path.delimiter).filter((folder) => !fs.existsSync(path.join(folder, "toolset")));
    this.env = { PATH: folders.join(path.delimiter), HOME: this.home, OPENAI_BASE_URL: this.model.url, EXTENSIONS_GALLERY: "{}" };
    this.write("../.config/sgpt/.sgpt.json", JSON.stringify({ chat: { default_model: "providers/openai/models/any" } }));
    this.engine = await serve(binary, ["demo", this.folder], this.env, /Serving until/);
    this.#stops.push(this.engine.stop);
  }

  /** With `workspace`, it opens that `.code-workspace` file in place of the folder. */
  async openEditor({ settings = {}, restricted = false, workspace, view = { viewport: { width: 1280, height: 800 } } } = {}) {
    this.write(`${EDITOR_DATA}/User/settings.json`, JSON.stringify({ ...SETTINGS, ...settings }));
    const flags = ["--disable-telemetry", "--disable-update-check", `--extensions-dir=${this.home}/extensions`];
    execFileSync("code-server", [...flags, "--install-extension", vsix], { env: this.env, stdio: "pipe" });
    flags.push("--auth=none", "--bind-addr=127.0.0.1:0", "--disable-proxy", "--disable-getting-started-override");
    flags.push(...(restricted ? [] : ["--disable-workspace-trust"]));
    const server = await serve("code-server", flags, this.env, /listening on (http:\S+)\s/);
    this.#stops.push(server.stop);
    const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
    const browser = await chromium.launch({ executablePath, args: BROWSER_FLAGS });
    this.#stops.push(() => browser.close());
    const page = await browser.newPage(view);
    const workbench = new Workbench(page);
    await page.goto(server.match[1] + (workspace ? `?workspace=${path.resolve(this.folder, workspace)}` : `?folder=${this.folder}`));
    await page.locator(".explorer-folders-view").getByText(".sgpt.json").first().waitFor();
    return workbench;
  }

  read(file) {
    return fs.readFileSync(path.resolve(this.folder, file), "utf8");
  }

  write(file, text) {
    const target = path.resolve(this.folder, file);
    fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.writeFileSync(target, text);
  }

  /** The files under `folder` whose names end so, the last written first. */
  find(folder, ending) {
    const root = path.resolve(this.folder, folder);
    const names = fs.existsSync(root) ? fs.readdirSync(root, { recursive: true }) : [];
    const files = names.filter((name) => name.endsWith(ending)).map((name) => path.join(root, name));
    return files.sort((a, b) => fs.statSync(b).mtimeMs - fs.statSync(a).mtimeMs);
  }

  chats() {
    return this.find("../.local/state/toolset/chats", ".chat.md");
  }

  async stop() {
    for (const stop of this.#stops.toReversed()) {
      await stop();
    }
  }
}
