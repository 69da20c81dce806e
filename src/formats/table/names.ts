import { suggest } from '../../source/suggest.ts';
import { invalid } from '../../values/data-error.ts';
import { showCell, type TableRow } from './row.ts';

/** What `Unit Price`, `unit_price` and `unitPrice` have in common. */
export function loosely(name: string): string {
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_-]/g, '');
}

/** How many of the wanted columns a row names. */
export function countNamed({ cells }: TableRow, wanted: readonly string[]): number {
  if (wanted.length === 0) return 0;
  const present = new Set(fieldNames(cells).map(loosely));
  return wanted.filter((name) => present.has(loosely(name))).length;
}

/** A different name for each cell: an empty third one is `column3`, and a second `price` is `price_2`. */
export function fieldNames(cells: readonly string[]): string[] {
  const given = cells.map((cell) => cell.trim());
  const taken = new Set(given);
  const repeats = new Map<string, number>();
  return given.map((name, index) => {
    if (name !== '' && !repeats.has(name)) {
      repeats.set(name, 1);
      return name;
    }
    const stem = name || `column${index + 1}`;
    let count = repeats.get(stem) ?? 1;
    let unique = stem;
    while (taken.has(unique)) unique = `${stem}_${++count}`;
    if (name !== '') repeats.set(name, count);
    taken.add(unique);
    return unique;
  });
}

/** The header's field names, with each wanted column spelt as it is wanted. */
export function matchNames({ cells, line }: TableRow, wanted: readonly string[]): string[] {
  const found = fieldNames(cells);
  const names = [...found];
  for (const name of wanted) {
    if (found.includes(name)) continue;
    const [match, rival] = names.filter((other) => !wanted.includes(other) && loosely(other) === loosely(name));
    if (match === undefined) {
      const hint = suggest(name, found) || `; it starts with ${found.slice(0, 5).map(showCell).join(', ')}`;
      throw invalid(`line ${line}: the header has no column "${name}", which \`columns\` asks for${hint}`);
    }
    if (rival !== undefined) {
      throw invalid(`line ${line}: "${name}" could be "${match}" or "${rival}"; spell it exactly in \`columns\``);
    }
    names[names.indexOf(match)] = name;
  }
  return names;
}
