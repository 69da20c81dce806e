import { distance } from 'fastest-levenshtein';

const letters = (word: string) => [...word].sort().join('');

/** The candidate that `word` most likely misspells. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  const wanted = word.toLowerCase();
  let best: string | undefined;
  let least = Math.max(1, Math.min(4, Math.floor(word.length * 0.4))) + 1;
  for (const candidate of candidates) {
    const known = candidate.toLowerCase();
    const edits = distance(wanted, known);
    // Two swapped letters are one slip of the fingers, but two edits.
    const slips = edits === 2 && letters(wanted) === letters(known) ? 1 : edits;
    if (slips < least) [best, least] = [candidate, slips];
  }
  return best;
}

const LISTED = 12;

/** The end of a message about an unknown name: the nearest one, or else all of them if they are few. */
export function suggest(word: string, candidates: Iterable<string>): string {
  const known = [...candidates];
  const best = nearest(word, known);
  if (best !== undefined) return `; did you mean "${best}"?`;
  return known.length > 0 && known.length <= LISTED ? `; expected one of: ${known.join(', ')}` : '';
}

/** `unknown workspace "shop/getItme"; did you mean "shop/getItem"?` */
export function unknown(kind: string, word: string, candidates: Iterable<string>): string {
  return `unknown ${kind} ${JSON.stringify(word)}${suggest(word, candidates)}`;
}
