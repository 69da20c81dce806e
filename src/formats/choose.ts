import { invalid } from '../values/data-error.ts';

/** The most names that an error lists. */
const LISTED = 30;

/** The sheet or layer that an option names, in any letter case, or counts to. Without the option, the only one. */
export function choose<T extends { name: string }>(
  option: 'sheet' | 'layer',
  parts: readonly T[],
  wanted: string | number | undefined,
): T {
  if (parts.length === 0) throw invalid(`it has no ${option}s`);
  const text = String(wanted);
  const found =
    wanted === undefined
      ? parts.length === 1 && parts[0]
      : (typeof wanted === 'number' && parts[wanted - 1]) ||
        parts.find(({ name }) => name === text) ||
        parts.find(({ name }) => name.trim().toLowerCase() === text.toLowerCase());
  if (found) return found;
  const names = parts.slice(0, LISTED).map(({ name }) => `"${name}"`);
  const problem = wanted === undefined ? `it has several ${option}s` : `it has no ${option} ${JSON.stringify(wanted)}`;
  throw invalid(`${problem}; set \`${option}\` to one of ${names.join(', ')}${parts.length > LISTED ? ', …' : ''}`);
}
