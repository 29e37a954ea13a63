import path from "node:path";

export const extension = path.dirname(import.meta.dirname);
export const repository = path.resolve(extension, "../..");
/** As VS Code names it. */
export const platform = `${process.platform}-${process.arch}`;
export const vsix = path.join(extension, `toolset-${platform}.vsix`);
