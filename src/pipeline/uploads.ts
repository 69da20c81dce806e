import { randomUUID } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Files } from './files.ts';

export const uploadFolder = 'upload';

/** Files that one run was handed, outside the project's folders. Steps read each as `upload/<id>/<its name>`. */
export class Uploads {
  readonly #locations = new Map<string, string>();
  #folder: Promise<string> | undefined;

  /** Names a file that is already on disk. */
  add(name: string, location: string): string {
    // The name is the sender's, so it never reaches the disk; it only shows the format, and in messages.
    const plain = (name.split(/[/\\]/).at(-1) ?? '').replace(/^\.+|\p{Cc}/gu, '').slice(-200) || 'file';
    const path = `${uploadFolder}/${randomUUID()}/${plain}`;
    this.#locations.set(path, location);
    return path;
  }

  /** Stores bytes until `discard`. */
  async save(name: string, bytes: AsyncIterable<Uint8Array>): Promise<string> {
    this.#folder ??= mkdtemp(join(tmpdir(), 'millrace-'));
    const location = join(await this.#folder, randomUUID());
    await pipeline(bytes, createWriteStream(location, { flags: 'wx', mode: 0o600 }));
    return this.add(name, location);
  }

  over(files: Files): Files {
    return {
      read: (path, stop) => {
        const location = this.#locations.get(path);
        return location === undefined ? files.read(path, stop) : createReadStream(location);
      },
      version: (path) => (this.#locations.has(path) ? path : files.version(path)),
      draft: (path, stop) => files.draft(path, stop),
    };
  }

  /** The text with each upload called by its own name. */
  plain(text: string): string {
    return [...this.#locations.keys()].reduce((rest, path) => rest.replaceAll(path, () => basename(path)), text);
  }

  discard(): void {
    this.#folder?.then((folder) => rm(folder, { recursive: true, force: true, maxRetries: 3 })).catch(() => {});
  }
}
