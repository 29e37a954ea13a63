// Finds the binary. Nothing that a workspace controls takes part.

import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import * as vscode from "vscode";

const NAME = process.platform === "win32" ? "toolset.exe" : "toolset";

/** Tries the setting, the bundled binary and PATH, in that order. Its error says what to do. */
export function findBinary(extensionPath: string): string {
  const setting = vscode.workspace.getConfiguration("toolset").get("path", "").trim();
  if (setting) {
    const chosen = setting.replace(/^~(?=[/\\])/, homedir);
    if (!isProgram(chosen)) {
      throw new Error(`The setting toolset.path is "${setting}", which is not a program's absolute path. Correct or clear it.`);
    }
    return chosen;
  }
  const folders = [path.join(extensionPath, "dist"), ...(process.env.PATH ?? "").split(path.delimiter)];
  const found = folders.map((folder) => path.join(folder, NAME)).find(isProgram);
  if (!found) {
    throw new Error(
      "The toolset binary is neither in this extension nor on PATH. " +
        "Install the .vsix for this platform, or name the binary in the setting toolset.path.",
    );
  }
  return found;
}

/** A relative path never counts, since it would be looked up in the workspace. */
function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return path.isAbsolute(file) && statSync(file).isFile();
  } catch {
    return false;
  }
}
