import { posix, relative, resolve, sep } from 'node:path';
import { formatProblem, isError, type Problem } from '../source/problem.ts';
import { counted, type Globals, print, tell } from './command.ts';
import { loadProject } from './project.ts';

export function check(options: Globals & { format?: 'text' | 'json' | 'github' }): void {
  const { revision, problems } = loadProject(options);
  const format = options.format ?? (options.json ? 'json' : 'text');
  const errors = problems.filter(isError).length;
  if (errors > 0) process.exitCode = 1;
  if (format === 'json') {
    print(JSON.stringify({ ok: errors === 0, problems }, null, 2));
    return;
  }
  for (const problem of problems)
    print(format === 'github' ? annotation(problem, options.directory) : formatProblem(problem));
  const found = `${counted(errors, 'error')}, ${counted(problems.length - errors, 'warning')}`;
  if (!revision) tell(found);
  else {
    const endpoints = [...revision.apis.values()].reduce((sum, api) => sum + api.endpoints.length, 0);
    const contents = [
      counted(revision.apis.size, 'API'),
      counted(endpoints, 'endpoint'),
      counted(revision.workspaces.size, 'workspace'),
      ...(revision.automations.size > 0 ? [counted(revision.automations.size, 'automation')] : []),
    ];
    tell(`${contents.join(', ')}: ${problems.length === 0 ? 'no problems' : found}`);
  }
}

/** A workflow command of GitHub Actions, which wants the path from the repository's root. */
function annotation({ severity, file, line, column, message }: Problem, directory: string): string {
  const escaped = (text: string, reserved: RegExp) => text.replace(reserved, encodeURIComponent);
  const prefix = relative(process.env.GITHUB_WORKSPACE ?? '.', resolve(directory)).replaceAll(sep, '/');
  const path = prefix.startsWith('..') ? file : posix.join(prefix, file);
  return `::${severity} file=${escaped(path, /[%\r\n:,]/g)},line=${line},col=${column}::${escaped(message, /[%\r\n]/g)}`;
}
