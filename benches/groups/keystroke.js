// Typing in a tool set, and the memory that it takes.

import assert from "node:assert/strict";
import { JSON_SERVER, openLive, startPeer } from "../clients/editor.js";
import { keystrokeProbe } from "../clients/typist.js";
import { largeWorkspace, MISSPELT, smallWorkspace } from "../fixtures/toolsets.js";
import { interleave, median, medians, p99, peakMegabytes } from "../measure.js";
import { versus } from "../report.js";

/** The peer's compiler needs the warm-up. */
const PLAN = { rounds: 1000, warmUp: 208 };
const peer = JSON_SERVER;

async function openInBoth(workspace) {
  const path = workspace.toolset("flawed");
  return [await openLive(workspace, path), (await startPeer(workspace)).open(path)];
}

const typeInBoth = ([ours, theirs]) => interleave(PLAN, keystrokeProbe(ours, [MISSPELT]), keystrokeProbe(theirs));
const memory = (files) => files.map(({ editor }) => peakMegabytes(editor.pid));

/** Types and removes a letter of a new key, and asks for the keys each time. */
function completionProbe(file) {
  const offset = file.after('"schema_configuration": {') + 1;
  file.tell(file.replace(offset - 1, offset - 1, '"with_",'));
  const cursor = offset + "with_".length;
  let hasLetter = false;
  return async () => {
    const change = hasLetter ? file.replace(cursor, cursor + 1, "") : file.replace(cursor, cursor, "t");
    hasLetter = !hasLetter;
    const { result, ms } = await file.ask(
      "completion",
      { position: file.position(cursor + Number(hasLetter)) },
      change,
    );
    assert(result.items.some(({ label }) => label === "with_title"));
    return ms;
  };
}

export default async function* () {
  const large = await openInBoth(await largeWorkspace());
  const times = await typeInBoth(large);
  yield versus("Keystroke to diagnostics, 100 kB tool set", times.map(median), { peer, ratio: 3 });
  yield versus("The same, 99th percentile", times.map(p99), { peer, ratio: 3 });
  yield versus("Peak memory, 100 kB tool set", memory(large), { peer, ratio: 2, unit: "MB" });

  const small = await openInBoth(await smallWorkspace());
  yield versus("Keystroke to diagnostics, small tool set", (await typeInBoth(small)).map(median), { peer, ratio: 1 });
  yield versus("Keystroke to completion, small tool set", await medians(PLAN, ...small.map(completionProbe)), {
    peer,
    ratio: 1,
  });
  yield versus("Peak memory, small tool set", memory(small), { peer, ratio: 4, unit: "MB" });
}
