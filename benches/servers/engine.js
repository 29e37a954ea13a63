// A gRPC server with reflection, run as a process of its own so that it does not delay the clock.

import { once } from "node:events";
import { createServer } from "node:http2";
import { describe, STORE } from "./api.js";
import { record } from "./records.js";
import { createRelay } from "./relay.js";
import { decode, encode, frame, onMessages } from "./wire.js";

const NOT_FOUND = 5;
const UNIMPLEMENTED = 12;
// Field numbers of ServerReflectionRequest and ServerReflectionResponse.
const QUESTION = { filename: 3, symbol: 4, list: 7 };
const ANSWER = { files: 4, list: 6, error: 7 };

const { relays = 0, roundTripMs, ...shape } = JSON.parse(process.argv[2]);
const files = describe(shape);
const byName = new Map(files.map((file) => [file.name, file]));
const byService = new Map(files.flatMap((file) => file.services.map((service) => [service, file])));

/** A file comes with those of its imports that this stream has not yet carried. */
function reflection() {
  const sent = new Set();
  const withImports = (file) => {
    sent.add(file.name);
    return [file, ...file.imports.filter((name) => !sent.has(name)).flatMap((name) => withImports(byName.get(name)))];
  };
  return (question) => {
    if (QUESTION.list in question) {
      return encode([[ANSWER.list, encode([...byService.keys()].map((name) => [1, encode([[1, name]])]))]]);
    }
    const file = byName.get(String(question[QUESTION.filename])) ?? byService.get(String(question[QUESTION.symbol]));
    if (!file)
      return encode([
        [
          ANSWER.error,
          encode([
            [1, NOT_FOUND],
            [2, "not found"],
          ]),
        ],
      ]);
    return encode([[ANSWER.files, encode(withImports(file).map(({ bytes }) => [1, bytes]))]]);
  };
}

/** Answers are kept, so that encoding them is not part of what is measured. */
const answers = new Map();

function listRecords({ 1: count }) {
  const encoded = ({ name, summary, rank, labels }) =>
    encode([[1, name], [2, summary], [3, rank], ...labels.map((label) => [4, label])]);
  if (!answers.has(count))
    answers.set(count, encode(Array.from({ length: count }, (_, index) => [1, encoded(record(index))])));
  return answers.get(count);
}

const routes = {
  "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo": reflection,
  [`/${STORE}/ListRecords`]: () => listRecords,
};

const server = createServer({ maxSessionMemory: 1000 }).on("stream", (stream, headers) => {
  const answer = routes[headers[":path"]]?.();
  stream.on("error", () => {});
  stream.respond({ ":status": 200, "content-type": "application/grpc" }, { waitForTrailers: true });
  stream.on("wantTrailers", () => stream.sendTrailers({ "grpc-status": answer ? 0 : UNIMPLEMENTED }));
  onMessages(stream, (message) => answer && stream.write(frame(answer(decode(message)))));
  stream.on("end", () => stream.end());
});

async function listen(listener) {
  await once(listener.listen(0, "127.0.0.1"), "listening");
  return `127.0.0.1:${listener.address().port}`;
}

const address = await listen(server);
process.on("disconnect", () => process.exit());
process.send({
  address,
  relays: await Promise.all(Array.from({ length: relays }, () => listen(createRelay(server.address(), roundTripMs)))),
  megabytes: files.reduce((sum, { bytes }) => sum + bytes.length, 0) / 1e6,
});
