import { randomUUID } from 'node:crypto';
import type { Bucket } from '../../connections/s3/s3.ts';
import { Upload } from '../../connections/s3/upload.ts';
import { formatOfPath } from '../../formats/formats.ts';
import { type Files, splitPath } from '../../pipeline/files.ts';

const keyOf = (path: string) => splitPath(path).names.join('/');

/** A bucket as a folder. Paths are whole, as `<connection>/<key>`. */
export function s3Files(bucket: Bucket): Files {
  return {
    async *read(path, stop) {
      yield* (await bucket.request({ method: 'GET', key: keyOf(path) }, stop?.signal)).body;
    },
    // Only a request could tell, so an object counts as changed each time.
    version: () => randomUUID(),
    async draft(path, stop) {
      const type = /\.gz$/i.test(path) ? 'application/gzip' : formatOfPath(path)?.mediaTypes[0];
      return new Upload(
        bucket,
        keyOf(path),
        type ?? (/\.html$/i.test(path) ? 'text/html' : 'application/octet-stream'),
        stop?.signal,
      );
    },
  };
}
