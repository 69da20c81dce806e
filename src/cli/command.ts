import { formatProblem, type Problem } from '../source/problem.ts';

/** The options of every command. */
export interface Globals {
  directory: string;
  env?: string;
  json?: boolean;
}

/** Ends a command with a message, and the exit code 1 for a failure of the project or the run, or 2 for wrong usage. */
export class Failure extends Error {
  readonly exitCode: number;
  readonly report: string;

  constructor(
    message: string,
    { problems = [], exitCode = 1 }: { problems?: readonly Problem[]; exitCode?: 1 | 2 } = {},
  ) {
    super(message);
    this.exitCode = exitCode;
    this.report = [...problems.map(formatProblem), `error: ${message}`].join('\n');
  }
}

export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function tell(text: string): void {
  process.stderr.write(`${text}\n`);
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** A line for each row, with the cells in columns. */
export function aligned(rows: readonly (readonly string[])[]): string[] {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [index, cell] of row.entries()) widths[index] = Math.max(widths[index] ?? 0, cell.length);
  }
  return rows.map((row) =>
    row
      .map((cell, index) => cell.padEnd(widths[index] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}
