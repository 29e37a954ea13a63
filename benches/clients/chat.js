// A chat in the editor, with a scripted model and the tool set `store`.

import { once } from "node:events";
import { fileURLToPath, pathToFileURL } from "node:url";
import { inTime } from "../lab.js";
import { MODEL } from "../servers/model.js";
import { startOurs } from "./editor.js";

export async function newChat(workspace) {
  const editor = await startOurs(workspace);
  const { uri } = await editor.execute("toolset.chat.new", { uri: pathToFileURL(workspace.toolset("store")).href });
  const file = editor.open(fileURLToPath(uri));
  file.tell(file.replace(0, 0, `@model("${MODEL}")\n`));
  return file;
}

/** Returns the model's reply, for the caller to write. */
export async function send(file, model, message) {
  const end = file.text.length;
  file.tell(file.replace(end, end, message));
  const [reply] = await Promise.all([model.nextReply(), file.editor.execute("toolset.chat.send", { uri: file.uri })]);
  return reply;
}

/** Returns the time at which the buffer first matched. */
export async function showing(file, pattern) {
  while (!pattern.test(file.text)) await inTime(`${pattern} in the chat`, once(file, "edited"));
  return performance.now();
}

/** A turn's last line says what it used. */
export const turnEnded = (file) => showing(file, /\*\*Used:\*\*.*\s+## You\s*$/);

/** The model calls `ListRecords` and then answers. Returns the milliseconds from its call to the result in the buffer. */
export async function turnWithCall(file, model, { message, count, answer }) {
  const reply = await send(file, model, message);
  const next = model.nextReply();
  const called = performance.now();
  reply.endWithCall("Store_ListRecords", { count });
  const shown = await showing(file, /^#### Result/m);
  (await next).say(answer).end();
  await turnEnded(file);
  return shown - called;
}
