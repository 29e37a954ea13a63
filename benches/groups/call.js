// One call to Temporal, by a new process that reflects first.

import assert from "node:assert/strict";
import { run, toolset } from "../clients/command.js";
import { entry, toolsetText } from "../fixtures/toolsets.js";
import { createWorkspace } from "../fixtures/workspace.js";
import { medians } from "../measure.js";
import { versus } from "../report.js";
import { startTemporal } from "../servers/start.js";

const SERVICE = "temporal.api.workflowservice.v1.WorkflowService";
const METHOD = "DescribeNamespace";
const REQUEST = '{"namespace": "default"}';

function checked({ stdout, ms }) {
  const response = JSON.parse(stdout);
  assert.equal((response.namespace_info ?? response.namespaceInfo).name, "default");
  return ms;
}

export default async function* () {
  const address = await startTemporal();
  const toolsets = { temporal: toolsetText([entry(SERVICE, [METHOD])]) };
  const workspace = await createWorkspace({ engines: { engine: address }, toolsets });
  const pair = await medians(
    { rounds: 40, warmUp: 3 },
    async () => checked(await toolset(workspace, ["call", "--yes", "temporal", METHOD, REQUEST])),
    async () =>
      checked(await run(workspace, ["grpcurl", "-plaintext", "-d", REQUEST, address, `${SERVICE}/${METHOD}`])),
  );
  yield versus("One call to Temporal, whole process", pair, { peer: "grpcurl", ratio: 2 });
}
