import { isFigure, isFilled, type TableRow } from './row.ts';

const label =
  /^\s*(?:(?:grand|sub)[ -]?)?(?:totals?|totaal|totale|totalt|total général|sum|summe|gesamt(?:summe|ergebnis)?)(?=$|[\s:(])/i;

const [SPACE, E, G, O, R, S, T, U] = Buffer.from(' egorstu');

/** Every row is asked, so nearly all are turned away by their first two letters. */
function mayBeLabel(cell: string): boolean {
  const first = cell.charCodeAt(0) | 32;
  const second = cell.charCodeAt(1) | 32;
  if (first === G) return second === R || second === E;
  return first === T ? second === O : first === S ? second === U : first === SPACE;
}

/** Whether a row is a label such as `Total`, and then figures. `Total Recall,1990` is not, since it fills the table. */
export function isTotals({ cells }: TableRow): boolean {
  const first = cells[0] || cells.find(isFilled);
  if (!first || !mayBeLabel(first) || !label.test(first)) return false;
  const rest = cells.slice(cells.indexOf(first) + 1).filter(isFilled);
  if (!rest.some(isFigure)) return false;
  const isBare = /^[\s:]*(?:\(.*\))?[\s:]*$/.test(first.replace(label, ''));
  return (isBare && rest.every(isFigure)) || rest.length + 1 < cells.length;
}
