// Streaming and typing in a chat, new and long.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { newChat, send, showing, turnEnded, turnWithCall } from "../clients/chat.js";
import { startOurs } from "../clients/editor.js";
import { assertMarked, Typist } from "../clients/typist.js";
import { storeWorkspace } from "../fixtures/toolsets.js";
import { median, medians, p99, peakMegabytes, settings } from "../measure.js";
import { alone, growth, growthOfBoth } from "../report.js";
import { startModel } from "../servers/model.js";

const TOKENS = 200;
const TOKEN_GAP_MS = 10;
const UNKNOWN_TOOL = "//absent";
const SIZES = "chats of 0.5 and 5 MB";

/** Runs one real turn of about 5 kB, and repeats its events in the record. Returns the chat's path. */
async function longChat(workspace, model, bytes) {
  const first = await newChat(workspace);
  const answer = "Turn #0 found that the nightly export has stopped, and that it needs a larger quota.\n\n".repeat(8);
  await turnWithCall(first, model, { message: "What is wrong in batch #0?", count: 15, answer });
  await first.editor.stop();

  const path = fileURLToPath(first.uri);
  const record = path.replace(/chat\.md$/, "record.jsonl");
  const [, created, turn] = /^(.*\n)([^]*)$/.exec(readFileSync(record, "utf8"));
  const numbered = (_, index) => turn.replaceAll("#0", `#${index}`).replaceAll('"call":0', `"call":${index}`);
  const turns = Array.from({ length: Math.round(bytes / first.text.length) }, numbered);
  writeFileSync(record, created + turns.join(""));

  // The server writes the new turns into the buffer.
  const file = (await startOurs(workspace)).open(path, first.text);
  await showing(file, new RegExp(`Turn #${turns.length - 1} `));
  await turnEnded(file);
  assert(Math.abs(file.text.length / bytes - 1) < 0.05, `the chat has ${file.text.length} bytes`);
  writeFileSync(path, file.text);
  await file.editor.stop();
  return path;
}

/** With a mistake in its header, which shows that the diagnostics are not empty for want of looking. */
const flawed = (path) => `@tool("${UNKNOWN_TOOL}")\n${readFileSync(path, "utf8")}`;

const openProbe = (workspace, path) => async () => {
  const text = flawed(path);
  const editor = await startOurs(workspace);
  const opened = performance.now();
  const { findings, arrived } = await editor.open(path, text).diagnose();
  assertMarked(findings, [UNKNOWN_TOOL]);
  const megabytes = peakMegabytes(editor.pid);
  await editor.stop();
  return { ms: arrived - opened, megabytes };
};

function keystrokeProbe(file) {
  const typist = new Typist(file, file.text.length);
  return async () => {
    const { findings, ms } = await file.diagnose(typist.press());
    assertMarked(findings, [UNKNOWN_TOOL]);
    return ms;
  };
}

/** For each token, the time from the model's socket to the buffer. The editor pulls diagnostics after each edit. */
async function tokenDelays(file, model) {
  const reply = await send(file, model, "Count.");
  const [sent, delays] = [[], []];
  const token = (index) => `w${index}w `;
  let from = file.text.length - 100;
  file.on("edited", () => {
    const now = performance.now();
    for (let at; (at = file.text.indexOf(token(delays.length).trim(), from)) >= 0; from = at)
      delays.push(now - sent[delays.length]);
    file.diagnose().catch(() => {});
  });
  while (sent.length < TOKENS * settings.roundsFactor) {
    await sleep(TOKEN_GAP_MS);
    reply.say(token(sent.push(performance.now()) - 1));
  }
  reply.say("Done.").end();
  await turnEnded(file);
  assert.deepEqual(
    file.text.match(/w\d+w /g) ?? [],
    sent.map((_, index) => token(index)),
  );
  assert.equal(delays.length, sent.length);
  return delays;
}

async function* streaming(where, file, model) {
  const delays = await tokenDelays(file, model);
  yield alone(`A model's token to the buffer, ${where}`, median(delays), { limit: 50 });
  yield alone("The same, 99th percentile", p99(delays), { limit: 50 });
}

export default async function* () {
  const model = await startModel();
  const workspace = await storeWorkspace(model.variables);
  yield* streaming("new chat", await newChat(workspace), model);

  const paths = [await longChat(workspace, model, 0.5e6), await longChat(workspace, model, 5e6)];
  const openings = await medians({ rounds: 5 }, ...paths.map((path) => openProbe(workspace, path)));
  yield* growthOfBoth(`Opening to diagnostics, ${SIZES}`, openings);

  const files = await Promise.all(paths.map(async (path) => (await startOurs(workspace)).open(path, flawed(path))));
  const keystrokes = await medians({ rounds: 100, warmUp: 16 }, ...files.map(keystrokeProbe));
  yield alone("Keystroke to diagnostics, 5 MB chat", keystrokes[1], { limit: 5 });
  yield growth(`Keystroke to diagnostics, ${SIZES}`, keystrokes);

  const long = files[1];
  long.tell(long.replace(0, long.after("\n"), ""));
  yield* streaming("5 MB chat", long, model);
}
