import { posix } from 'node:path';
import * as z from 'zod';
import { hasExpression } from '../../expression/template.ts';
import { invalid } from '../../values/data-error.ts';
import { delay } from '../../values/units.ts';
import { checkPath } from '../../workspaces/paths.ts';
import { defineTrigger } from '../trigger.ts';

const folder = z
  .string()
  .min(1)
  .refine((path) => !hasExpression(path), 'a folder is named as it is, without ${{ }}')
  .transform((path) => path.replace(/\/+$/, ''));

const options = z.strictObject({
  path: folder.describe('The folder to watch, such as `data/invoices`. Folders inside it are not watched.'),
  match: z.string().min(1).default('*').describe('The names that count, with `*`, `?` and `{a,b}`.'),
  events: z
    .array(z.enum(['create', 'modify', 'delete']))
    .min(1)
    .default(['create', 'modify'])
    .describe('The changes that fire it.'),
  settle: delay.prefault('1s').describe('How long a file must stay unchanged before it counts.'),
  poll: delay.optional().describe('Looks this often in place of watching, for a network drive.'),
  moveTo: folder.optional().describe('The folder that a file moves to once its run has succeeded.'),
});

export type DirectoryOptions = z.output<typeof options>;

export const directory = defineTrigger({
  name: 'directory',
  summary:
    'Fires for each file that arrives in a folder, changes or leaves it. Its message is `{ path, name, event }`.',
  options,
  message: { path: 'any', name: 'any', event: 'any' },
  link(settled, at, around) {
    const { path, moveTo, match, events } = settled;
    for (const key of ['path', 'moveTo'] as const) {
      if (settled[key] !== undefined) checkPath(at.at(key).holding(`${settled[key]}/file`), 'write', around);
    }
    if (moveTo === path) at.at('moveTo').error('moveTo must be another folder than path');
    if (moveTo && events.includes('delete')) at.at('moveTo').error('a move would count as "delete"; use one of them');
    if (match.includes('/')) at.at('match').error('match is about names; put the folder in "path"');
    return {
      complete(given) {
        if (typeof given.path !== 'string') throw invalid(`the message needs a path, such as "${path}/<name>"`);
        return { name: posix.basename(given.path), event: 'create', ...given };
      },
      watch: async (watch) => (await import('./folder-watch.ts')).watchFolder(settled, watch),
    };
  },
});
