import { spawn } from 'node:child_process';
import { statSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { isMap, LineCounter } from 'yaml';
import type { Api } from '../apis/api.ts';
import type { Endpoint } from '../apis/endpoint.ts';
import { columnOf, endOf, startOf } from '../source/splice-text.ts';
import { keyName, parseTree } from '../source/yaml.ts';
import { definitionFolders, type Snapshot } from './snapshot.ts';

/** Lines of a file, followed back through its history until a change touches them. */
interface Span {
  first: number;
  last: number;
  /** The indentation of its first line. */
  column: number;
  /** The file's mtime, until a commit is found. */
  changed: number;
}

/** `added` lines from `start` on stand in the place of `removed` ones. If none was added, these followed `start`. */
interface Hunk {
  start: number;
  added: number;
  removed: number;
  /** The indentation of the first removed line that is not blank. */
  column?: number;
}

interface FileChange {
  /** `undefined` if it is not committed. */
  time: number | undefined;
  from: string;
  to: string;
  hunks: Hunk[];
}

const diffOptions = [
  ...['--unified=0', '--inter-hunk-context=0', '--find-renames', '--relative', '--no-prefix', '--text'],
  ...['--no-color', '--no-ext-diff', '--no-textconv', 'HEAD', '--', ...definitionFolders],
];
const logOptions = ['--patch', '--root', '--first-parent', '-m', '--no-show-signature', '--format=commit %ct'];

/**
 * When each endpoint, or the workspace assigned to it, last changed, in milliseconds since 1970.
 * `git blame` would take a process for each file, so this reads the history once, and only as far back as it must.
 */
export async function lastChanges({ root, files }: Snapshot, apis: readonly Api[]): Promise<Map<Endpoint, number>> {
  const open = new Map<string, Span[]>();
  function follow(file: string, lines = { first: 0, last: Infinity, column: 0 }): Span {
    const stats = statSync(files.get(file)?.location ?? root, { throwIfNoEntry: false });
    const span = { ...lines, changed: Math.floor(stats?.mtimeMs ?? Date.now()) };
    if (!open.get(file)?.push(span)) open.set(file, [span]);
    return span;
  }
  const followed = apis.flatMap(({ file, endpoints }) => {
    const lines = endpointLines(files.get(file)?.bytes?.toString() ?? '');
    return endpoints.map((endpoint) => {
      const own = follow(file, lines.get(String(endpoint.at.path.at(-1))));
      return { endpoint, spans: endpoint.workspace ? [own, follow(endpoint.workspace.file)] : [own] };
    });
  });

  const tracked = new Set<string>();
  for await (const file of git(root, ['ls-files', '--', ...definitionFolders])) tracked.add(file);
  for (const file of open.keys()) if (!tracked.has(file)) open.delete(file);
  for (const command of [['diff'], ['log', ...logOptions]]) {
    if (open.size === 0) break;
    for await (const change of readChanges(git(root, [...command, ...diffOptions]))) {
      stepBack(open, change);
      if (open.size === 0) break;
    }
  }
  return new Map(followed.map(({ endpoint, spans }) => [endpoint, Math.max(...spans.map((span) => span.changed))]));
}

function endpointLines(text: string): Map<string | undefined, Omit<Span, 'changed'>> {
  const endpoints = parseTree(text).get('endpoints');
  const counter = new LineCounter();
  for (const { index } of `\n${text}`.matchAll(/\n/g)) counter.addNewLine(index);
  return new Map(
    (isMap(endpoints) ? endpoints.items : []).map((pair) => {
      const [first, last] = [counter.linePos(startOf(pair.key)).line, counter.linePos(endOf(text, pair)).line];
      return [keyName(pair.key), { first, last, column: columnOf(text, pair.key) }];
    }),
  );
}

/** Dates the spans that a change touches, and moves the others to where they stood before it. */
function stepBack(open: Map<string, Span[]>, { time, from, to, hunks }: FileChange): void {
  const untouched: Span[] = [];
  for (const span of open.get(to) ?? []) {
    if (hunks.some((hunk) => touches(hunk, span))) span.changed = time ?? span.changed;
    else {
      const above = hunks.filter(({ start }) => start < span.first);
      const shift = above.reduce((sum, { added, removed }) => sum + removed - added, 0);
      span.first += shift;
      span.last += shift;
      untouched.push(span);
    }
  }
  open.delete(to);
  if (untouched.length > 0) open.set(from, untouched);
}

function touches({ start, added, column = 0 }: Hunk, span: Span): boolean {
  if (added > 0) return start <= span.last && start + added > span.first;
  // Lines removed just below an endpoint were its own if they were indented under it.
  return start === span.last ? column > span.column : start >= span.first && start < span.last;
}

async function* readChanges(lines: AsyncIterable<string>): AsyncGenerator<FileChange> {
  let time: number | undefined;
  let change: FileChange | undefined;
  for await (const line of lines) {
    const hunk = change?.hunks.at(-1);
    if (/^(?:commit|diff) /.test(line)) {
      if (change) yield change;
      if (line.startsWith('commit')) time = Number(line.slice('commit '.length)) * 1000;
      change = { time, from: '', to: '', hunks: [] };
    } else if (line.startsWith('@@')) {
      const [, removed = 1, start, added = 1] = /^@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))?/.exec(line) ?? [];
      change?.hunks.push({ start: Number(start), added: Number(added), removed: Number(removed) });
    } else if (hunk) hunk.column ??= /^-( *)\S/.exec(line)?.[1]?.length;
    else if (change) {
      change.from = /^(?:---|rename from) (.*?)\t?$/.exec(line)?.[1] ?? change.from;
      change.to = /^(?:\+\+\+|rename to) (.*?)\t?$/.exec(line)?.[1] ?? change.to;
    }
  }
  if (change) yield change;
}

/** The lines that git prints. Without git, a repository or a commit there are none, and the files' times stand. */
async function* git(root: string, args: readonly string[]): AsyncGenerator<string> {
  // A lock would hold back a server that watches this checkout.
  const general = ['--no-optional-locks', '-c', 'core.quotePath=false', '-c', 'diff.autoRefreshIndex=false'];
  const child = spawn('git', [...general, ...args], { cwd: root, stdio: ['ignore', 'pipe', 'ignore'] });
  child.on('error', () => {});
  try {
    yield* createInterface({ input: child.stdout, crlfDelay: Infinity });
  } finally {
    child.stdout.destroy();
    if (child.pid !== undefined) child.kill();
  }
}
