import { on } from 'node:events';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import busboy from 'busboy';
import type { Call } from '../../apis/call.ts';
import { essence } from '../../apis/media-type.ts';
import { badFields, refusal } from '../../apis/problem-document.ts';
import { declaredLength, receiveChunks, tooLarge } from '../../apis/receive.ts';
import { DataError, messageOf } from '../../values/data-error.ts';
import type { Limits } from '../../values/limits.ts';
import type { IncomingFile } from '../operations/files.ts';

const FILES = 1000;

function asBodyFault(error: unknown): DataError {
  if (error instanceof DataError) return error;
  return refusal(400, `the body is not valid multipart data: ${messageOf(error).toLowerCase()}`);
}

async function* bytesOf(file: Readable): AsyncGenerator<Uint8Array> {
  try {
    yield* file;
  } catch (error) {
    throw asBodyFault(error);
  }
}

/**
 * The files of one part of a multipart body, each as it arrives. Unlike an API's uploads, the part may repeat, and
 * nothing is spooled. Each file must be read to its end before the next is asked for.
 */
export async function* incomingFiles(call: Call, part: string, limits: Limits): AsyncGenerator<IncomingFile> {
  const contentType = call.header('content-type') ?? '';
  if (essence(contentType) !== 'multipart/form-data') throw refusal(415, 'Content-Type must be multipart/form-data');
  if ((declaredLength(call) ?? 0) > limits.upload) throw tooLarge(limits, 'upload');
  let parser: busboy.Busboy | undefined;
  let count = 0;
  try {
    parser = busboy({ headers: { 'content-type': contentType }, defParamCharset: 'utf8', limits: { fields: 0 } });
    // The parser reports the same error.
    parser.on('file', (_, file) => file.on('error', () => {}));
    const parts = on(parser, 'file', { close: ['close'] });
    const parsed = pipeline(receiveChunks(call.body, limits), parser);
    parsed.catch(() => {});
    for await (const [name, file, { filename }] of parts) {
      if (name !== part) throw badFields([{ field: String(name), message: `is not a part that this takes (${part})` }]);
      if (++count > FILES) throw refusal(413, `the body has more than ${FILES} files`);
      if (!filename) throw badFields([{ field: part, message: "must have a file's name" }]);
      yield { name: filename, bytes: bytesOf(file) };
    }
    await parsed;
  } catch (error) {
    throw asBodyFault(error);
  } finally {
    parser?.destroy();
  }
  if (count === 0) throw badFields([{ field: part, message: 'is required' }]);
}
