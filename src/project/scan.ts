import { hash } from 'node:crypto';
import { type Dirent, lstatSync, readdirSync, readFileSync, realpathSync, type Stats, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { isPrivateName } from '../pipeline/files.ts';
import { fileProblem, type Problem } from '../source/problem.ts';
import { reasonOf } from '../values/data-error.ts';
import { addBundles } from './bundles.ts';
import { configNames, isResource, type ProjectFile, projectFolders, type Snapshot, stampOf } from './snapshot.ts';

/** Resources are held in memory up to these sizes, so that a revision never sees a later edit of them. */
const HELD_RESOURCE = 8 * 2 ** 20;
const HELD_RESOURCES = 64 * 2 ** 20;
/** Above any sensible `limits.yamlFile`, which is not known until the config is read. */
const HELD_DEFINITION = 256 * 2 ** 20;

/** The coarsest clock that a file system keeps, in milliseconds. */
const CLOCK_TICK = 2000;

/** Hidden files, a ConfigMap's `..data`, and what editors keep beside a file. */
export function isIgnored(name: string): boolean {
  return /^[.#]|~$|^~\$|\.(?:swp|swx|tmp)$/.test(name);
}

/** Reads a project's files. What `previous` holds and is untouched since is not read again. */
export function scan(directory: string, previous?: Snapshot): Snapshot {
  const files = new Map<string, ProjectFile>();
  const problems: Problem[] = [];
  let room = HELD_RESOURCES;

  function attempt(path: string, work: () => void): void {
    try {
      work();
    } catch (error) {
      problems.push(fileProblem(path, `cannot be read: ${reasonOf(error)}`));
    }
  }

  function addFile(path: string, location: string, stats: Stats): void {
    const { size, ctimeMs } = stats;
    const stamp = stampOf(stats);
    const isHeld = size <= (isResource(path) ? Math.min(HELD_RESOURCE, room) : HELD_DEFINITION);
    if (isHeld && isResource(path)) room -= size;
    const known = previous?.files.get(path);
    const isKnown = known?.stamp === stamp && known.location === location && isHeld === Boolean(known.bytes);
    if (isKnown && (!isHeld || Math.abs(known.readAt - ctimeMs) > CLOCK_TICK)) return void files.set(path, known);
    const readAt = Date.now();
    const bytes = isHeld ? readFileSync(location) : undefined;
    const version = bytes ? hash('sha256', bytes, 'base64url') : stamp;
    const file = { location, size, stamp, readAt, bytes, version };
    files.set(path, isKnown && known.version === version ? Object.assign(known, { readAt }) : file);
  }

  /** `above` lists the folders that lead here, outermost first, with links resolved. */
  function visit(path: string, place: string, entry: Dirent | Stats, above: readonly string[]): void {
    const isWanted = isResource(path) || /(?<!\.test)\.ya?ml$/i.test(path);
    if (entry.isFile() && !isWanted) return;
    const location = entry.isSymbolicLink() ? realpathSync.native(place) : place;
    const [top] = above;
    if (top !== undefined && isResource(path) && location !== place && !isInside(top, location)) return;
    const stats = statSync(location);
    if (stats.isFile() && isWanted) addFile(path, location, stats);
    if (!stats.isDirectory() || above.includes(location)) return;
    const inside = [...above, location];
    for (const child of readdirSync(location, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const childPath = `${path}/${child.name}`;
      if (!isIgnored(child.name))
        attempt(childPath, () => visit(childPath, location + sep + child.name, child, inside));
    }
  }

  let root = directory;
  attempt('.', () => {
    root = realpathSync.native(directory);
    for (const name of [...configNames, ...projectFolders]) {
      const entry = lstatSync(join(root, name), { throwIfNoEntry: false });
      if (entry) attempt(name, () => visit(name, join(root, name), entry, []));
    }
    addBundles(root, files, problems, previous);
  });
  return { root, files, problems };
}

/** Whether a resolved path lies in a resolved folder, and not in a private part of it. */
export function isInside(folder: string, location: string): boolean {
  const prefix = folder.endsWith(sep) ? folder : folder + sep;
  return (
    location === folder ||
    (location.startsWith(prefix) && !location.slice(prefix.length).split(sep).some(isPrivateName))
  );
}

/** Whether nothing was touched between two scans, the second of which was given the first. */
export function isSame(a: Snapshot, b: Snapshot): boolean {
  const faults = ({ problems }: Snapshot) => JSON.stringify(problems);
  if (a.root !== b.root || a.files.size !== b.files.size || faults(a) !== faults(b)) return false;
  for (const [path, file] of a.files) if (b.files.get(path) !== file) return false;
  return true;
}
