import { randomUUID } from 'node:crypto';
import { type FileHandle, open, unlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { deserialize, serialize } from 'node:v8';
import type { Row } from '../values/value.ts';

/** Batches kept on disk until they are known to be wanted. The file has no name, so even a crash leaves nothing. */
export class Spool {
  readonly #file: FileHandle;
  readonly #sizes: number[] = [];

  static async open(): Promise<Spool> {
    const path = join(tmpdir(), `millrace-${randomUUID()}`);
    const file = await open(path, 'wx+', 0o600);
    await unlink(path);
    return new Spool(file);
  }

  private constructor(file: FileHandle) {
    this.#file = file;
  }

  async add(rows: readonly Row[]): Promise<void> {
    const bytes = serialize(rows);
    this.#sizes.push(bytes.length);
    await this.#file.appendFile(bytes);
  }

  /** Closes the spool when it ends or is destroyed. */
  batches(): Readable {
    return Readable.from(this.#read(), { highWaterMark: 1 }).once('close', () => this.close());
  }

  close(): void {
    this.#file.close().catch(() => {});
  }

  async *#read(): AsyncGenerator<Row[]> {
    let position = 0;
    for (const size of this.#sizes) {
      const { buffer } = await this.#file.read(Buffer.allocUnsafe(size), 0, size, position);
      position += size;
      yield deserialize(buffer);
    }
  }
}
