import { basename } from 'node:path';
import { Readable } from 'node:stream';
import { getMimeType } from 'hono/utils/mime';
import * as z from 'zod';
import { deleteFile, downloadFile, type FileEntry, listFolders, showFile, uploadFiles } from '../operations/files.ts';
import { defineCall, json, noStore, nothing, raw } from './definition.ts';
import { incomingFiles } from './incoming-files.ts';
import { listOf, pageOf, paging, time, timeOf } from './shapes.ts';

const BYTES = 'application/octet-stream';

const entryShape = z
  .object({
    name: z.string(),
    path: z.string().describe('As a step or a `file` parameter names it: `<folder>/<path>`.'),
    type: z.enum(['file', 'folder']),
    size: z.int(),
    modified: time.nullable(),
  })
  .meta({ id: 'File' });

const toEntry = (entry: FileEntry) => ({ ...entry, modified: timeOf(entry.modified) });

const place = {
  folder: z
    .string()
    .regex(/^[^/]+$/)
    .describe('`resources`, `data`, or one of `folders`.'),
  path: z.string().default('').describe('Within the folder.'),
};

const pathOf = ({ folder, path }: { folder: string; path: string }) => `${folder}/${path}`;

/** Whatever a file holds, a browser saves it, and runs none of it with this server's origin. */
function downloadHeaders(name: string): Record<string, string> {
  const encoded = encodeURIComponent(name).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  return {
    'content-type': getMimeType(name) ?? BYTES,
    'content-disposition': `attachment; filename="${name.replace(/[^\w. -]/g, '_')}"; filename*=UTF-8''${encoded}`,
    'content-security-policy': 'sandbox',
    'x-content-type-options': 'nosniff',
    ...noStore,
  };
}

export const resourceCalls = [
  defineCall('GET /resources/connections', {
    id: 'listFolders',
    summary: "Lists the project's folders",
    role: listFolders.role,
    input: paging,
    output: json(listOf(z.object({ name: z.string(), writable: z.boolean() }))),
    answer: (context, page) => pageOf(listFolders(context), page),
  }),
  defineCall('GET /resources/connections/{folder}/info', {
    id: 'getFileInfo',
    summary: 'Describes a file, or a folder with what it holds',
    role: showFile.role,
    input: { ...place, ...paging, limit: paging.limit.prefault(1000) },
    output: json(entryShape.extend({ contents: z.array(entryShape), totalCount: z.int() })),
    answer(context, input) {
      const { contents, totalCount, ...found } = showFile(context, pathOf(input), input);
      return { ...toEntry(found), contents: contents.map(toEntry), totalCount };
    },
  }),
  defineCall('GET /resources/connections/{folder}/download', {
    id: 'downloadFile',
    summary: "Gives a file's content",
    role: downloadFile.role,
    input: place,
    output: raw(BYTES, z.string().meta({ format: 'binary' })),
    answer(context, input) {
      const body = Readable.from(downloadFile(context, pathOf(input)), { objectMode: false });
      return { status: 200, headers: downloadHeaders(basename(input.path)), body };
    },
  }),
  defineCall('POST /resources/connections/{folder}/upload', {
    id: 'uploadFiles',
    summary: 'Puts files into the folder at the path, which is made if need be',
    role: uploadFiles.role,
    input: { ...place, overwrite: z.boolean().default(false).describe('Replaces files of the same names.') },
    files: 'files',
    output: json(z.object({ items: z.array(entryShape) })),
    async answer(context, input, _, call) {
      const files = incomingFiles(call, 'files', context.runtime.services.limits);
      return { items: (await uploadFiles(context, pathOf(input), files, input.overwrite)).map(toEntry) };
    },
  }),
  defineCall('DELETE /resources/connections/{folder}/item', {
    id: 'deleteFile',
    summary: 'Removes a file or an empty folder',
    role: deleteFile.role,
    input: place,
    output: nothing,
    answer: (context, input) => deleteFile(context, pathOf(input)),
  }),
];
