import { readFileSync } from 'node:fs';

/** The pairs of manufacturer and workspace in the file that Millrace joins with. It has no quoted cells. */
export function readMakers() {
  const csv = readFileSync(new URL('../projects/invoice/resources/makers.csv', import.meta.url), 'utf8');
  const [, ...rows] = csv.trim().split(/\r?\n/);
  return rows.map((row) => row.split(','));
}
