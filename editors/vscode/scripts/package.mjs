// Builds toolset-PLATFORM.vsix for this machine, with the binary inside: $TOOLSET_BIN, or else a new release build.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";
import { extension, platform, repository, vsix } from "./paths.mjs";

const dist = path.join(extension, "dist");
const name = process.platform === "win32" ? "toolset.exe" : "toolset";

function releaseBinary() {
  execFileSync("cargo", ["build", "--release", "--locked"], { cwd: repository, stdio: "inherit" });
  return path.resolve(repository, process.env.CARGO_TARGET_DIR ?? "target", "release", name);
}

/** The project's licences, and those of the packages that went into the bundle. */
function licences(inputs) {
  const packages = new Set(inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
  const of = (title, folder) =>
    fs
      .readdirSync(folder)
      .filter((file) => /^licen[cs]e/i.test(file))
      .map((file) => `${title}: ${file}\n\n${fs.readFileSync(path.join(folder, file), "utf8")}`);
  const bundled = [...packages].flatMap((folder) => of(path.basename(folder), path.join(extension, folder)));
  return [...of("toolset", repository), ...bundled].join("\n\n");
}

const binary = process.env.TOOLSET_BIN || releaseBinary();
fs.rmSync(dist, { recursive: true, force: true });
const { metafile } = await build({
  absWorkingDir: extension,
  entryPoints: ["src/extension.ts"],
  outdir: dist,
  bundle: true,
  platform: "node",
  external: ["vscode"],
  minify: true,
  keepNames: true,
  metafile: true,
});
fs.copyFileSync(binary, path.join(dist, name));
fs.writeFileSync(path.join(dist, "LICENSES.txt"), licences(Object.keys(metafile.inputs)));
await createVSIX({
  cwd: extension,
  packagePath: vsix,
  target: platform,
  dependencies: false,
  allowMissingRepository: true,
  skipLicense: true,
});
