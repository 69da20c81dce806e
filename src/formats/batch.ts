import { invalid } from '../values/data-error.ts';
import { type Row, setField } from '../values/value.ts';
import { BATCH, type ReadBatch } from './format.ts';

/** Gathers the records into batches, and numbers them. */
export class Batcher {
  readonly #rowNumber: string | undefined;
  readonly #unit: string;
  #count = 0;
  #rows: Row[] = [];
  #lines: number[] = [];
  #rejected: NonNullable<ReadBatch['rejected']> = [];

  /** `unit` is what the format's positions count. */
  constructor(rowNumber: string | undefined, unit: 'line' | 'record' = 'line') {
    this.#unit = unit;
    this.#rowNumber = rowNumber;
  }

  get size(): number {
    return this.#rows.length + this.#rejected.length;
  }

  get full(): boolean {
    return this.size >= BATCH;
  }

  add(row: Row, line: number): void {
    this.#rows.push(this.#numbered(row));
    this.#lines.push(line);
  }

  reject(row: Row, message: string): void {
    this.#rejected.push({ row: this.#numbered(row), error: invalid(message) });
  }

  take(): ReadBatch {
    const lines = this.#lines;
    const batch: ReadBatch = { rows: this.#rows, place: (index) => `${this.#unit} ${lines[index]}` };
    if (this.#rejected.length > 0) batch.rejected = this.#rejected;
    this.#rows = [];
    this.#lines = [];
    this.#rejected = [];
    return batch;
  }

  #numbered(row: Row): Row {
    if (this.#rowNumber !== undefined) setField(row, this.#rowNumber, ++this.#count);
    return row;
  }
}
