import { DataError, invalid, messageOf } from '../values/data-error.ts';
import type { Limits } from '../values/limits.ts';
import { formatSize } from '../values/units.ts';

/** Takes bytes in the amounts that a format asks for, whatever chunks they come in. Its owner closes it. */
export class ByteReader {
  readonly #chunks: AsyncIterator<Uint8Array>;
  #held: Buffer = Buffer.alloc(0);

  constructor(bytes: AsyncIterable<Uint8Array>) {
    this.#chunks = bytes[Symbol.asyncIterator]();
  }

  /** At least this many of the next bytes, unless the file ends first. */
  async peek(length: number): Promise<Buffer> {
    const parts: Uint8Array[] = [this.#held];
    for (let size = this.#held.length; size < length; ) {
      const next = await this.#chunks.next();
      if (next.done) break;
      parts.push(next.value);
      size += next.value.length;
    }
    if (parts.length > 1) this.#held = Buffer.concat(parts);
    return this.#held;
  }

  /** Exactly this many bytes. `file` names what is cut short otherwise. */
  async take(length: number, file: string): Promise<Buffer> {
    const held = await this.peek(length);
    if (held.length < length) throw invalid(`${file} is cut short`);
    this.#held = held.subarray(length);
    return held.subarray(0, length);
  }

  async *rest(): AsyncGenerator<Uint8Array> {
    try {
      yield this.#held;
      yield* { [Symbol.asyncIterator]: () => this.#chunks };
    } finally {
      await this.close();
    }
  }

  async close(): Promise<void> {
    await this.#chunks.return?.();
  }
}

export function checkDecompressed(size: number, { decompressed }: Limits): void {
  if (size > decompressed) throw invalid(`it unpacks to more than ${formatSize(decompressed)} (limits.decompressed)`);
}

/** What a library threw at a file's content, as a fault of the file. */
export function damaged(kind: string, error: unknown): DataError {
  return error instanceof DataError ? error : invalid(`not a valid ${kind} file: ${messageOf(error)}`);
}
