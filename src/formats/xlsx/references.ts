export const MOST_ROWS = 1_048_576;

/** The column of a reference such as `AB7`, counted from 0. */
export function columnOf(reference: string): number {
  let column = 0;
  for (let i = 0; reference.charCodeAt(i) >= 65; i++) column = column * 26 + (reference.charCodeAt(i) & 31);
  return column - 1;
}

export function columnName(column: number): string {
  return (column < 26 ? '' : columnName(Math.floor(column / 26) - 1)) + String.fromCharCode(65 + (column % 26));
}
