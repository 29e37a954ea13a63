import { spawn } from "node:child_process";
import { once } from "node:events";

/** Starts a program in a process group of its own, and waits until its output matches `ready`. */
export async function serve(command, args, env, ready) {
  const child = spawn(command, args, { env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  const closed = once(child, "exit");
  const kill = () => child.exitCode === null && child.signalCode === null && process.kill(-child.pid, "SIGKILL");
  process.once("exit", kill);
  let output = "";
  const match = await new Promise((resolve, reject) => {
    const read = (chunk) => {
      output += chunk;
      if (ready.test(output)) {
        resolve(ready.exec(output));
      }
    };
    child.stdout.on("data", read);
    child.stderr.on("data", read);
    closed.then(() => reject(new Error(`${command} ended:\n${output}`)), reject);
  });
  const stop = async () => {
    kill();
    await closed;
  };
  return { match, stop };
}
