// An OpenAI-compatible endpoint whose replies the caller writes. It runs in this process, so both ends share a clock.

import { once } from "node:events";
import { createServer } from "node:http";
import { inTime } from "../lab.js";

export const MODEL = "providers/openai/models/scripted";

class Reply {
  #response;

  constructor(response) {
    this.#response = response.writeHead(200, { "content-type": "text/event-stream" });
  }

  #send(delta, finish_reason = null) {
    this.#response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`);
  }

  say(content) {
    this.#send({ content });
    return this;
  }

  end(reason = "stop") {
    this.#send({}, reason);
    this.#response.end("data: [DONE]\n\n");
  }

  endWithCall(name, request) {
    this.#send({
      tool_calls: [{ index: 0, id: "call", type: "function", function: { name, arguments: JSON.stringify(request) } }],
    });
    this.end("tool_calls");
  }
}

export async function startModel() {
  const server = createServer((request, response) => request.resume().on("end", () => server.emit("prompt", response)));
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return {
    variables: { OPENAI_BASE_URL: `http://127.0.0.1:${server.address().port}/v1`, OPENAI_API_KEY: "unused" },
    /** Call it before whatever prompts the model. */
    nextReply: async () => new Reply((await inTime("a prompt", once(server, "prompt")))[0]),
  };
}
