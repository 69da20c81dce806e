import { readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { hasRole } from '../../access/rule.ts';
import { configNames } from '../../project/snapshot.ts';
import { type Context, operation } from './operation.ts';

export const showRevision = operation('viewer', ({ user, runtime: { revision, appliedAt }, server }: Context) => ({
  id: revision.id,
  commit: headCommit(revision.root),
  appliedAt,
  // What is wrong with a line of the config may be that it spells out a credential.
  problems: server
    .problems()
    .map((problem) =>
      configNames.includes(problem.file) && !hasRole(user, 'admin') ? { ...problem, source: '' } : problem,
    ),
}));

/** Reads git's own files, since a server's image seldom has git. */
function headCommit(folder: string): string | null {
  const dotGit = join(folder, '.git');
  if (!statSync(dotGit, { throwIfNoEntry: false }))
    return dirname(folder) === folder ? null : headCommit(dirname(folder));
  // In a worktree or a submodule, `.git` is a file that names the real folder.
  const own = resolve(folder, /^gitdir: (.+)/.exec(textOf(dotGit))?.[1] ?? '.git');
  const shared = resolve(own, textOf(join(own, 'commondir')));
  const head = textOf(join(own, 'HEAD'));
  const ref = /^ref: (.+)/.exec(head)?.[1];
  const packed = () =>
    textOf(join(shared, 'packed-refs'))
      .split('\n')
      .find((line) => line.endsWith(` ${ref}`));
  const line = ref === undefined ? head : textOf(join(shared, ref)) || packed();
  return /^[\da-f]{40,64}/.exec(line ?? '')?.[0] ?? null;
}

function textOf(path: string): string {
  try {
    return readFileSync(path, 'utf8').trim();
  } catch {
    return '';
  }
}
