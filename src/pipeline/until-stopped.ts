/**
 * The same items, until the signal aborts: then the wait for the next one fails at once. Without it, a run whose
 * sender has stalled would keep its files and connections for as long as the sender liked.
 */
export function untilStopped<T>(items: AsyncIterable<T>, signal: AbortSignal): AsyncIterable<T> {
  const source = items[Symbol.asyncIterator]();
  const iterator: AsyncIterator<T> = {
    next: () =>
      new Promise((resolve, reject) => {
        function stop(): void {
          reject(signal.reason);
          // Not awaited: a generator ends only once its own wait has.
          source.return?.().catch(() => {});
        }
        if (signal.aborted) return stop();
        signal.addEventListener('abort', stop, { once: true });
        source
          .next()
          .finally(() => signal.removeEventListener('abort', stop))
          .then(resolve, reject);
      }),
    return: async () => (await source.return?.()) ?? { done: true, value: undefined },
  };
  return { [Symbol.asyncIterator]: () => iterator };
}
