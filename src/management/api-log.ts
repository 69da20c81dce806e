import { appendFile, mkdir, readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';

export interface LogBounds {
  /** A file takes no more lines once it has this many bytes. */
  fileBytes: number;
  files: number;
}

const usualBounds: LogBounds = { fileBytes: 4 * 2 ** 20, files: 32 };
/** Lines are dropped while this much waits for the disk. */
const BACKLOG = 16 * 2 ** 20;
const PAUSE_AFTER_FAULT = 1000;

export const logFolder = (storeFolder: string) => join(storeFolder, 'logs');
export const logFile = (folder: string, number: number) => join(folder, `${String(number).padStart(8, '0')}.ndjson`);

/** The numbers of the log's files, oldest first. */
export async function logFiles(folder: string): Promise<number[]> {
  const names = (await readdir(folder)).filter((name) => /^\d+\.ndjson$/.test(name));
  return names.map((name) => Number.parseInt(name, 10)).sort((a, b) => a - b);
}

/** Keeps the server's latest log lines in numbered files. A file is never renamed, so a reader's place in it holds. */
export class ApiLog {
  readonly folder: string;
  readonly #bounds: LogBounds;
  #waiting: Buffer[] = [];
  #backlog = 0;
  #writing: Promise<void> | undefined;
  #file: { number: number; size: number } | undefined;
  #pausedUntil = 0;

  constructor(storeFolder: string, bounds = usualBounds) {
    this.folder = logFolder(storeFolder);
    this.#bounds = bounds;
  }

  /** Takes whole lines of JSON. It never waits or throws: what the disk cannot take is dropped. */
  write(lines: Buffer): void {
    if (lines.length === 0 || this.#backlog > BACKLOG || performance.now() < this.#pausedUntil) return;
    this.#waiting.push(lines);
    this.#backlog += lines.length;
    this.#writing ??= this.#drain();
  }

  /** Writes what it has been given, and takes no more. */
  async close(): Promise<void> {
    this.#pausedUntil = Infinity;
    await this.#writing;
  }

  async #drain(): Promise<void> {
    try {
      do {
        this.#file = await this.#fileWithRoom();
        const bytes = this.#take(this.#bounds.fileBytes - this.#file.size);
        await appendFile(logFile(this.folder, this.#file.number), bytes, { mode: 0o600 });
        this.#file.size += bytes.length;
      } while (this.#waiting.length > 0);
    } catch {
      this.#take(Infinity);
      this.#file = undefined;
      this.#pausedUntil = Math.max(this.#pausedUntil, performance.now() + PAUSE_AFTER_FAULT);
    }
    this.#writing = undefined;
  }

  /** At least one piece, and the others that start within `room`. */
  #take(room: number): Buffer {
    let length = 0;
    const full = this.#waiting.findIndex((piece) => {
      length += piece.length;
      return length >= room;
    });
    this.#backlog -= length;
    return Buffer.concat(this.#waiting.splice(0, full < 0 ? Infinity : full + 1));
  }

  async #fileWithRoom(): Promise<{ number: number; size: number }> {
    const { fileBytes, files } = this.#bounds;
    if (this.#file && this.#file.size < fileBytes) return this.#file;
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    const numbers = await logFiles(this.folder);
    const last = numbers.at(-1) ?? 0;
    const size = last === 0 ? Infinity : (await stat(logFile(this.folder, last))).size;
    if (size < fileBytes) {
      // A crash or a full disk may have left half a line.
      await appendFile(logFile(this.folder, last), '\n');
      return { number: last, size: size + 1 };
    }
    for (const old of numbers.filter((number) => number <= last + 1 - files)) await rm(logFile(this.folder, old));
    return { number: last + 1, size: 0 };
  }
}
