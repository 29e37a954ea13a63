// Reflection: a large engine, a distant one, and several at once.

import { checkFlawed } from "../clients/probes.js";
import { serviceEntries, toolsetText, withMistake } from "../fixtures/toolsets.js";
import { createWorkspace } from "../fixtures/workspace.js";
import { medians } from "../measure.js";
import { alone, growthOfBoth } from "../report.js";
import { startEngine } from "../servers/start.js";

const ROUND_TRIP_MS = 50;
const MAX_ROUND_TRIPS = 5;
const SLOW_ENGINES = 8;
/** This makes 50 kB of descriptors for each service. */
const FIELDS = 14;

/** A workspace with one client and one flawed tool set of that many services for each address. */
async function checker(addresses, services) {
  const titles = addresses.map((_, index) => `engine${index}`);
  const byTitle = (make) => Object.fromEntries(titles.map((title, index) => [title, make(title, index)]));
  const engines = byTitle((_, index) => addresses[index]);
  const toolsets = byTitle((title) => toolsetText(withMistake(serviceEntries(services)), title));
  return checkFlawed(await createWorkspace({ engines, toolsets }), titles);
}

export default async function* () {
  const engine = await startEngine({ services: 200, fields: FIELDS, relays: SLOW_ENGINES, roundTripMs: ROUND_TRIP_MS });
  const [relay] = engine.relays;
  const probes = [
    await checker([engine.address], 20),
    await checker([engine.address], 200),
    await checker([relay], 200),
  ];
  const [tenth, direct, distant] = await medians({ rounds: 5 }, ...probes);
  yield alone(`\`toolset check\`, 200 services with ${engine.megabytes.toFixed(0)} MB of descriptors`, direct.ms);
  const limit = direct.ms + MAX_ROUND_TRIPS * ROUND_TRIP_MS;
  yield alone(`The same at ${ROUND_TRIP_MS} ms a round trip, in at most ${MAX_ROUND_TRIPS} of them`, distant.ms, {
    limit,
  });
  yield* growthOfBoth("`toolset check`, 20 and 200 services", [tenth, direct]);

  const [one, all] = await medians({ rounds: 5 }, await checker([relay], 2), await checker(engine.relays, 2));
  yield alone(`\`toolset check\`, one engine at ${ROUND_TRIP_MS} ms a round trip`, one.ms);
  yield alone(`The same for ${SLOW_ENGINES} such engines, in at most twice the time`, all.ms, { limit: 2 * one.ms });
}
