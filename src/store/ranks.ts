/** Where a page lies among unsorted keys. Equal keys keep their order, so a page may take only some of those at its ends. */
export interface Cut {
  first: number;
  last: number;
  /** How many keys equal to `first` come before the page. */
  skipped: number;
  /** How many keys equal to `last` come before its end. */
  closing: number;
}

/** The key that sorting would put at `rank`, found in linear time by Hoare's selection. It rearranges `keys`. */
function keyOfRank(keys: Float64Array, rank: number): number {
  // Every index here is within the array.
  const at = (index: number) => keys[index] as number;
  for (let [low, high] = [0, keys.length - 1]; low < high; ) {
    const pivot = at(low + Math.floor(Math.random() * (high - low + 1)));
    let [left, right] = [low, high];
    while (left <= right) {
      while (at(left) < pivot) left++;
      while (at(right) > pivot) right--;
      if (left > right) break;
      const swapped = at(left);
      keys[left++] = at(right);
      keys[right--] = swapped;
    }
    if (rank >= left) low = left;
    else if (rank <= right) high = right;
    else break;
  }
  return at(rank);
}

function countBelow(keys: Float64Array, bound: number): number {
  let count = 0;
  for (let index = 0; index < keys.length; index++) if ((keys[index] as number) < bound) count++;
  return count;
}

/** Cuts out the ranks from `start` up to `end`, of which there must be some. It rearranges `keys`. */
export function cutOf(keys: Float64Array, start: number, end: number): Cut {
  const last = keyOfRank(keys, end - 1);
  // Selecting has left the least keys at the front.
  const least = keys.subarray(0, end);
  const first = keyOfRank(least, start);
  return { first, last, skipped: start - countBelow(least, first), closing: end - countBelow(least, last) };
}
