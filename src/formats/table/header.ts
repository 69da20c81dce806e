import { invalid } from '../../values/data-error.ts';
import { countNamed } from './names.ts';
import { countFilled, isFigure, isFilled, showCell, type TableRow, usualWidth } from './row.ts';

/** The first rows of a table that are not empty. */
type Top = readonly [TableRow, ...TableRow[]];

/** The header among the first rows. All above it is titles, so it is the first row unless that plainly cannot be. */
export function findHeader(top: Top, wanted: readonly string[]): TableRow {
  return byNames(top, wanted) ?? byShape(top, wanted);
}

function byNames(top: Top, wanted: readonly string[]): TableRow | undefined {
  if (wanted.length === 0) return undefined;
  const naming = top.filter((row) => countNamed(row, wanted) === wanted.length);
  if (wanted.length > 1) return naming[0];
  // A single name may also be the title, or turn up in the data.
  const [first, second] = naming;
  if (first && second && countFilled(first) === 1 && countFilled(second) > 1 && !hasFigures(second)) return second;
  return first === top[0] ? first : naming.find((row) => !hasFigures(row));
}

function byShape(top: Top, wanted: readonly string[]): TableRow {
  const table = top.filter((row) => countFilled(row) > 1);
  if (table.length === 0) return ofOneColumn(top);

  const used = columnsInUse(table);
  const isComplete = (row: TableRow) => used.every((column) => isFilled(row.cells[column] ?? ''));
  const opening = top.find((row) => !isTitle(row, usualWidth(table).width)) ?? top[0];
  const rival = table.find((row) => row.line > opening.line && isComplete(row));

  if (rival && !hasFigures(rival)) {
    const namesAll = isComplete(opening) && !hasFigures(opening);
    const isMisfit = opening.cells.length < rival.cells.length || hasFigures(opening) || isLabelled(opening);
    const signs = [isSetOff(top, rival), standsOut(rival, table), isMisfit && !namesAll].filter(Boolean).length;
    if (signs >= 2 && !namesAll) return rival;
    const isNext = top[top.indexOf(opening) + 1] === rival;
    const isNarrow = opening.cells.length < rival.cells.length;
    if (isNarrow || (!isComplete(opening) && isNext && standsOut(rival, table))) throw unclear(opening, rival, wanted);
  }

  // Figures directly below a lone cell are data, and that cell is a header with names missing.
  const above = top[top.indexOf(opening) - 1];
  if (!above || isComment(above) || isSetOff(top, opening) || !hasFigures(opening)) return opening;
  if (above === top[0] && above.cells.length >= opening.cells.length) return above;
  throw unclear(above, opening, wanted);
}

/** With one column, only comments and an empty row above a name with figures below it can mark a title. */
function ofOneColumn(top: Top): TableRow {
  const [first = top[0], ...rest] = top.slice(
    Math.max(
      0,
      top.findIndex((row) => !row.cells[0]?.startsWith('# ')),
    ),
  );
  const below = rest.find((row) => isSetOff(top, row));
  const isTitled = below && standsOut(below, top) && !rest.some((row) => row.line < below.line && hasFigures(row));
  return isTitled ? below : first;
}

function isTitle(row: TableRow, width: number): boolean {
  const filled = countFilled(row);
  // `#,name` is a header. A comment has another width, or reads like a sentence.
  if (isComment(row)) return filled !== width || /^#\s*\S+\s+\S/.test(row.cells[0] ?? '');
  // So is `,price`, as data frames write it.
  return filled === 1 && (row.cells.length !== 2 || isFilled(row.cells[0] ?? ''));
}

/** As in `Source:,Survey`. */
function isLabelled({ cells }: TableRow): boolean {
  return cells[0]?.trimEnd().endsWith(':') ?? false;
}

function isComment({ cells }: TableRow): boolean {
  return cells[0]?.startsWith('#') ?? false;
}

/** Whether an empty row lies directly above. */
function isSetOff(top: Top, row: TableRow): boolean {
  const above = top[top.indexOf(row) - 1];
  return above !== undefined && row.line - above.line > above.cells.join().split(/\r\n?|\n/).length;
}

/** Years often name columns, so they do not count. */
function hasFigures({ cells }: TableRow): boolean {
  return cells.some((cell) => isFigure(cell) && !/^(?:19|20)\d\d$/.test(cell));
}

/** Whether a row has only names, where the rows below it have figures. */
function standsOut(row: TableRow, table: readonly TableRow[]): boolean {
  const below = table.filter(({ line }) => line > row.line);
  const holdsFigures = (column: number) => most(below, ({ cells }) => isFigure(cells[column] ?? ''));
  return !hasFigures(row) && row.cells.some((cell, i) => isFilled(cell) && !isFigure(cell) && holdsFigures(i));
}

function columnsInUse(table: readonly TableRow[]): number[] {
  const columns = Array.from({ length: usualWidth(table).width }, (_, column) => column);
  return columns.filter((column) => most(table, ({ cells }) => isFilled(cells[column] ?? '')));
}

function most(rows: readonly TableRow[], test: (row: TableRow) => boolean): boolean {
  return rows.filter(test).length * 2 > rows.length;
}

function unclear(one: TableRow, other: TableRow, wanted: readonly string[]): Error {
  const show = ({ line, cells }: TableRow) => `line ${line} (${showCell(cells.filter(isFilled).join(' | '))})`;
  const missing = wanted.length > 0 ? ', and neither has all of `columns`' : '';
  return invalid(`the header could be ${show(one)} or ${show(other)}${missing}; set \`header\` to its line`);
}
