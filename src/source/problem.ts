/** A place in a project's file. Lines and columns count from 1. */
export interface Position {
  file: string;
  line: number;
  column: number;
}

export interface Problem extends Position {
  severity: 'error' | 'warning';
  message: string;
  /** The text of the line; empty if the problem concerns the whole file. */
  source: string;
}

export function fileProblem(file: string, message: string, severity: Problem['severity'] = 'error'): Problem {
  return { file, line: 1, column: 1, severity, message, source: '' };
}

export function isError(problem: Problem): boolean {
  return problem.severity === 'error';
}

/** In reading order, and each once: an alias or an environment can reach one mistake by several ways. */
export function orderProblems(problems: readonly Problem[]): Problem[] {
  const distinct = new Map(problems.map((problem) => [headline(problem), problem]));
  return [...distinct.values()].sort((a, b) =>
    a.file === b.file ? a.line - b.line || a.column - b.column : a.file < b.file ? -1 : 1,
  );
}

export function headline({ file, line, column, severity, message }: Problem): string {
  return `${file}:${line}:${column}: ${severity}: ${message}`;
}

const SHOWN_COLUMNS = 160;

/** The headline, then the source line with a mark under the column. */
export function formatProblem(problem: Problem): string {
  if (problem.source.trim() === '') return headline(problem);
  const start = problem.column > SHOWN_COLUMNS ? problem.column - SHOWN_COLUMNS / 2 : 0;
  const shown = problem.source.slice(start, start + SHOWN_COLUMNS).replace(/\p{Cc}/gu, ' ');
  return `${headline(problem)}\n    ${shown}\n    ${' '.repeat(problem.column - 1 - start)}^`;
}
