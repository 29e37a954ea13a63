/** Makes runs of `work` take turns. All the calls that arrive during one run share the next. */
export function serial(work: () => Promise<void>): () => Promise<void> {
  let last: Promise<unknown> = Promise.resolve();
  let next: Promise<void> | undefined;
  return () => {
    if (!next) {
      next = last.then(() => {
        next = undefined;
        return work();
      });
      last = Promise.allSettled([next]);
    }
    return next;
  };
}
