// What the MCP server adds to a call.

import assert from "node:assert/strict";
import { connect } from "node:http2";
import { LINES, Rpc } from "../clients/rpc.js";
import { storeWorkspace } from "../fixtures/toolsets.js";
import { inTime, start, TOOLSET } from "../lab.js";
import { medians } from "../measure.js";
import { alone } from "../report.js";
import { STORE } from "../servers/api.js";
import { record } from "../servers/records.js";
import { decode, encode, frame, onMessages } from "../servers/wire.js";

async function throughMcp({ root, env }) {
  const rpc = new Rpc(start(TOOLSET, ["mcp", "--tool", "store"], { cwd: root, env }), LINES);
  await rpc.request("initialize", {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "benchmark", version: "1" },
  });
  rpc.notify("notifications/initialized");
  return async () => {
    const { result, ms } = await rpc.request("tools/call", { name: "Store_ListRecords", arguments: { count: 1 } });
    assert.deepEqual(result.structuredContent, { records: [record(0)] });
    return ms;
  };
}

function directly(session) {
  const request = frame(encode([[1, 1]]));
  return async () => {
    const sent = performance.now();
    const stream = session.request({
      ":method": "POST",
      ":path": `/${STORE}/ListRecords`,
      "content-type": "application/grpc",
      te: "trailers",
    });
    const answered = new Promise((resolve) => onMessages(stream.end(request), resolve));
    const message = await inTime("the direct call", answered);
    const ms = performance.now() - sent;
    assert.equal(String(decode(decode(message)[1])[1]), record(0).name);
    return ms;
  };
}

export default async function* () {
  const workspace = await storeWorkspace();
  const session = connect(`http://${workspace.address}`);
  const [mcp, direct] = await medians({ rounds: 1000, warmUp: 500 }, await throughMcp(workspace), directly(session));
  session.destroy();
  yield alone("A gRPC call, made directly", direct);
  yield alone("The same call through `toolset mcp`, adding at most 1 ms", mcp, { limit: direct + 1 });
}
