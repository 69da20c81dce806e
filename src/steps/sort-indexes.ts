import type { Deadline } from '../pipeline/deadline.ts';
import type { Maybe } from '../pipeline/flow.ts';

/** How many indexes are sorted, or merged, between two looks at the deadline. */
const RUN = 8192;

type Order = (a: number, b: number) => number;

/** The numbers below `count`, in a stable order. The built-in sort cannot pause, so it is given only short runs. */
export function sortIndexes(count: number, order: Order, deadline: Deadline): Maybe<ArrayLike<number>> {
  return count <= RUN ? sortRun(0, count, order) : mergeSort(count, order, deadline);
}

function sortRun(from: number, to: number, order: Order): number[] {
  const run: number[] = [];
  for (let index = from; index < to; index++) run.push(index);
  return run.sort(order);
}

async function mergeSort(count: number, order: Order, deadline: Deadline): Promise<Uint32Array> {
  let source = new Uint32Array(count);
  let target = new Uint32Array(count);
  for (let from = 0; from < count; from += RUN) {
    source.set(sortRun(from, Math.min(count, from + RUN), order), from);
    await deadline.checkpoint();
  }
  for (let width = RUN; width < count; width *= 2) {
    for (let from = 0; from < count; from += 2 * width) {
      const middle = Math.min(count, from + width);
      const end = Math.min(count, middle + width);
      for (let next = from, left = from, right = middle; next < end; next++) {
        const a = source[left] ?? 0;
        const b = source[right] ?? 0;
        const takesLeft = right === end || (left < middle && order(a, b) <= 0);
        target[next] = takesLeft ? a : b;
        if (takesLeft) left++;
        else right++;
        if (next % RUN === 0) await deadline.checkpoint();
      }
    }
    [source, target] = [target, source];
  }
  return source;
}
