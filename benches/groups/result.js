// Results of 2 and 20 MB, on the command line and in a chat.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { newChat, turnWithCall } from "../clients/chat.js";
import { weighedToolset } from "../clients/command.js";
import { storeWorkspace } from "../fixtures/toolsets.js";
import { medians, peakMegabytes } from "../measure.js";
import { growthOfBoth } from "../report.js";
import { startModel } from "../servers/model.js";
import { record, recordsIn } from "../servers/records.js";

const COUNTS = [2e6, 20e6].map(recordsIn);

function assertWhole(json, count) {
  const { records } = JSON.parse(json);
  assert.deepEqual([records.length, records.at(-1)], [count, record(count - 1)]);
}

export default async function* () {
  const model = await startModel();
  const workspace = await storeWorkspace(model.variables);

  const call = (count) => async () => {
    const { stdout, ...cost } = await weighedToolset(workspace, [
      "call",
      "store",
      "ListRecords",
      JSON.stringify({ count }),
    ]);
    assertWhole(stdout, count);
    return cost;
  };
  yield* growthOfBoth("`toolset call`, results of 2 and 20 MB", await medians({ rounds: 3 }, ...COUNTS.map(call)));

  const chat = (count) => async () => {
    const file = await newChat(workspace);
    const ms = await turnWithCall(file, model, { message: "List them all.", count, answer: "Those are many." });
    const megabytes = peakMegabytes(file.editor.pid);
    // The buffer shows the start of a large result, and links to the rest.
    assertWhole(readFileSync(new URL(/\[all of it\]\((.*)\)/.exec(file.text)[1], file.uri), "utf8"), count);
    await file.editor.stop();
    return { ms, megabytes };
  };
  const pair = await medians({ rounds: 3, warmUp: 0 }, ...COUNTS.map(chat));
  yield* growthOfBoth("A model's call to its result in the buffer, 2 and 20 MB", pair);
}
