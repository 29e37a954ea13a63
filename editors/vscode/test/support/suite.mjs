import path from "node:path";
import { after, before, test } from "node:test";
import { extension } from "../../scripts/paths.mjs";
import { World } from "./world.mjs";

/**
 * One editor for a whole file of tests, since starting it is the slow part. `open` lays out files and opens it.
 * Gives a `test` whose body gets the workbench and the world, and whose failure leaves a picture in test/failures.
 */
export function suite(open = (world) => world.openEditor()) {
  const world = new World();
  let code;
  before(async () => {
    await world.prepare();
    code = await open(world);
  });
  after(() => world.stop());
  return (name, body) =>
    test(name, async () => {
      try {
        await body(code, world);
      } catch (error) {
        await code.page.screenshot({ path: path.join(extension, "test/failures", `${name.replace(/\W+/g, "-")}.png`) });
        throw error;
      } finally {
        world.model.forget();
        await code.closeAll();
      }
    });
}
