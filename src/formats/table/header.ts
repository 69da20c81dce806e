import { type DataError, invalid } from '../../values/data-error.ts';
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
  if (table.length === 0 || isOneColumn(top)) return ofOneColumn(top);

  const { width } = usualWidth(table);
  const used = columnsInUse(table, width);
  const isComplete = (row: TableRow) => used.every((column) => isFilled(row.cells[column] ?? ''));
  const opening = top.find((row) => !isTitle(row, width)) ?? top[0];
  const rival = table.find(
    (row) => row.line > opening.line && isComplete(row) && !(isLabelled(opening) && isLabelled(row)),
  );

  const namesEveryColumn = isComplete(opening) && !hasFigures(opening) && !isLabelled(opening);
  if (rival && !hasFigures(rival) && !namesEveryColumn) {
    const isNarrow = opening.cells.length < rival.cells.length;
    const isNext = top[top.indexOf(opening) + 1] === rival;
    // Any one of these also turns up in tables whose first row is their header.
    const signs = [
      isNarrow || hasFigures(opening),
      isLabelled(opening),
      isLabelled(opening) && !isComplete(opening),
      !isNext && countFilled(opening) * 2 < used.length,
      isSetOff(top, rival),
      standsOut(rival, table),
    ];
    if (signs.filter(Boolean).length >= 2) return rival;
    const isSecondTier = !isComplete(opening) && isNext && standsOut(rival, table);
    if (isNarrow || isSecondTier) throw unclear(opening, rival, wanted);
  }

  // Figures directly below a lone cell are data, and that cell is a header with names missing.
  const above = top[top.indexOf(opening) - 1];
  if (!above || isComment(above) || isSetOff(top, opening) || !hasFigures(opening)) return opening;
  if (above === top[0] && above.cells.length >= opening.cells.length) return above;
  throw unclear(above, opening, wanted);
}

/** Whether the rows of several cells are strays in a single column, and not a table below its title. */
export function isOneColumn(top: readonly TableRow[]): boolean {
  const wide = top.filter(({ cells }) => cells.length > 1);
  const [first] = wide;
  if (!first || first === top[0] || isSetOff(top, first)) return false;
  const lone = top.filter(({ cells, line }) => cells.length === 1 && line < (wide.at(-1)?.line ?? 0));
  return wide.length === 1 || (lone.length >= wide.length && lone.some(({ line }) => line > first.line));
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
  if (isComment(row) && (row.cells.length !== width || row.cells[1]?.startsWith(' '))) return true;
  // So is `,price`, as data frames write it.
  return filled === 1 && (row.cells.length !== 2 || isFilled(row.cells[0] ?? ''));
}

/** As in `Source:,Survey`. */
function isLabelled({ cells }: TableRow): boolean {
  const [label, value] = cells.map((cell) => cell.trimEnd().endsWith(':'));
  return label === true && !value;
}

function isComment({ cells }: TableRow): boolean {
  return cells[0]?.startsWith('#') ?? false;
}

/** Whether an empty row lies directly above. */
function isSetOff(top: readonly TableRow[], row: TableRow): boolean {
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

function columnsInUse(table: readonly TableRow[], width: number): number[] {
  const columns = Array.from({ length: width }, (_, column) => column);
  return columns.filter((column) => most(table, ({ cells }) => isFilled(cells[column] ?? '')));
}

function most(rows: readonly TableRow[], test: (row: TableRow) => boolean): boolean {
  return rows.filter(test).length * 2 > rows.length;
}

function unclear(one: TableRow, other: TableRow, wanted: readonly string[]): DataError {
  const show = ({ line, cells }: TableRow) => `line ${line} (${showCell(cells.filter(isFilled).join(' | '))})`;
  const missing = wanted.length > 0 ? ', and neither has all of `columns`' : '';
  return invalid(`the header could be ${show(one)} or ${show(other)}${missing}; set \`header\` to its line`);
}
