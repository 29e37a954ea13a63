// A TCP relay that adds latency and limits no bandwidth.

import { connect, createServer } from "node:net";

export function createRelay({ address, port }, roundTripMs) {
  // Timers of one length fire in the order in which they were set.
  const later = (action) => setTimeout(action, roundTripMs / 2);
  const forward = (from, to) => {
    from.on("data", (chunk) => later(() => to.write(chunk)));
    from.on("close", () => later(() => to.end()));
    from.on("error", () => {});
  };
  return createServer({ noDelay: true }, (client) => {
    const engine = connect({ host: address, port, noDelay: true });
    forward(client, engine);
    forward(engine, client);
  });
}
