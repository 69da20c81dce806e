let due: (() => void)[] = [];

/**
 * Puts work off until this turn of the event loop has read every socket. Reading, answering and writing then each come
 * in a burst, which takes the kernel and the processor's caches far less than the three by turns.
 */
export function atEndOfTurn(work: () => void): void {
  if (due.push(work) > 1) return;
  setImmediate(() => {
    const all = due;
    due = [];
    for (const one of all) one();
  });
}
