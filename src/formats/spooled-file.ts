import { randomUUID } from 'node:crypto';
import { type FileHandle, open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DataError, reasonOf } from '../values/data-error.ts';

const CHUNK = 65_536;

/** A temporary copy of a file, for a format that cannot be read from front to back. Its owner closes it. */
export class SpooledFile {
  readonly path = join(tmpdir(), `millrace-${randomUUID()}`);
  size = 0;
  #handle!: FileHandle;

  /** Unless it is `named`, the copy has no name from the start, so that even a crash leaves nothing. */
  static async of(bytes: AsyncIterable<Uint8Array>, { named = false } = {}): Promise<SpooledFile> {
    const file = new SpooledFile();
    file.#handle = await open(file.path, 'wx+', 0o600).catch(noRoom);
    try {
      if (!named) await file.unlink();
      for await (const chunk of bytes) {
        await file.#handle.writeFile(chunk).catch(noRoom);
        file.size += chunk.length;
      }
      return file;
    } catch (error) {
      await file.close();
      throw error;
    }
  }

  private constructor() {}

  async slice(start: number, end = this.size): Promise<ArrayBuffer> {
    if (start < 0 || end < start || end > this.size) throw new Error('it is cut short');
    const bytes = new Uint8Array(end - start);
    await this.#handle.read(bytes, 0, bytes.length, start);
    return bytes.buffer;
  }

  async *range(start: number, end: number): AsyncGenerator<Buffer> {
    for (let at = start; at < end; at += CHUNK) yield Buffer.from(await this.slice(at, Math.min(at + CHUNK, end)));
  }

  async overwrite(position: number, bytes: Uint8Array): Promise<void> {
    await this.#handle.write(bytes, 0, bytes.length, position);
  }

  /** Whoever has the file open can still read it. */
  unlink(): Promise<void> {
    return rm(this.path, { force: true });
  }

  async close(): Promise<void> {
    await this.#handle.close();
    await this.unlink();
  }
}

function noRoom(error: unknown): never {
  throw new DataError('unavailable', `cannot make a temporary copy: ${reasonOf(error)}`);
}
