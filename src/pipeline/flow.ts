/** Work that gives a promise only when it has to wait, so that a pipeline of plain steps never leaves the stack. */
export type Maybe<T> = T | Promise<T>;
export type Flow = Maybe<void>;

export function andThen<T, R>(value: Maybe<T>, next: (value: T) => Maybe<R>): Maybe<R> {
  return value instanceof Promise ? value.then(next) : next(value);
}

/** Works on each item in turn. */
export function inOrder<T>(items: readonly T[], work: (item: T) => Flow): Flow {
  let done = 0;
  for (const item of items) {
    const pending = work(item);
    done++;
    if (pending) return done === items.length ? pending : resume(pending, items.slice(done), work);
  }
}

async function resume<T>(pending: Flow, items: readonly T[], work: (item: T) => Flow): Promise<void> {
  await pending;
  for (const item of items) await work(item);
}

/** Records travel in batches of at most this many. A batch's array is shared: no step changes it. */
export const BATCH = 1024;

export function inBatches<T>(items: readonly T[], work: (batch: readonly T[]) => Flow): Flow {
  if (items.length <= BATCH) return items.length > 0 ? work(items) : undefined;
  const starts = Array.from({ length: Math.ceil(items.length / BATCH) }, (_, index) => index * BATCH);
  return inOrder(starts, (start) => work(items.slice(start, start + BATCH)));
}
