// An OpenAI-compatible model on loopback that says what it is told to.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export const say = (content) => ({ content });
export const think = (thought) => ({ reasoning_content: thought });

let calls = 0;
export const call = (name, input, index = 0) => ({
  tool_calls: [{ index, id: `call_${++calls}`, type: "function", function: { name, arguments: JSON.stringify(input) } }],
});

/** A step that holds the stream until `open` is called. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return Object.assign(opened, { open });
}

export async function serveModel() {
  const replies = [];
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push(await json(request));
    const steps = replies.shift();
    if (!steps) {
      return response.writeHead(400).end("The script has no more replies.");
    }
    const send = (data) => response.write(`data: ${JSON.stringify(data)}\n\n`);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const step of steps) {
      await (step instanceof Promise ? step : send({ choices: [{ index: 0, delta: step }] }));
    }
    const reason = steps.some((step) => step.tool_calls) ? "tool_calls" : "stop";
    send({ choices: [{ index: 0, delta: {}, finish_reason: reason }] });
    response.end("data: [DONE]\n\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    requests,
    /** Queues one reply, as the steps of its stream. */
    reply: (...steps) => replies.push(steps),
    forget: () => replies.splice(0),
    stop: () => server.close().closeAllConnections(),
  };
}
