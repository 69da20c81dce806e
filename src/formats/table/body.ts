import { type Row, setField } from '../../values/value.ts';
import { Batcher } from '../batch.ts';
import type { ReadBatch } from '../format.ts';
import type { ReadOptions } from '../options.ts';
import type { Layout } from './layout.ts';
import { fieldNames } from './names.ts';
import { NoteFilter } from './notes.ts';
import { compileBuilder, type RecordBuilder } from './record-builder.ts';
import { isFilled, type TableRow } from './row.ts';
import type { TypedColumn } from './typed-column.ts';

/** How many characters are read past a cell with two meanings, in search of one that settles it. */
const LOOK_AHEAD = 2 ** 20;

/** Turns the rows below the header into records. */
export class Body {
  readonly #layout: Layout;
  readonly #typed: TypedColumn[];
  readonly #build: RecordBuilder;
  readonly #notes: NoteFilter;
  readonly #batcher: Batcher;
  /** Rows that have been observed. They become records once no column is in doubt. */
  #waiting: TableRow[] = [];
  /** How many of them came before the doubt. */
  #clear = 0;
  #lookedAhead = 0;

  constructor(layout: Layout, { rowNumber, footer }: ReadOptions) {
    this.#layout = layout;
    this.#typed = layout.fields.flatMap(({ typed }) => typed ?? []);
    this.#build = compileBuilder(layout.fields, layout.hasValues);
    this.#notes = new NoteFilter(layout.least, footer, (row) => this.#observe(row));
    this.#batcher = new Batcher(rowNumber);
  }

  push(rows: readonly TableRow[]): Iterable<ReadBatch> {
    for (const row of rows) this.#notes.push(row);
    return this.#release();
  }

  end(): Iterable<ReadBatch> {
    this.#notes.end();
    this.#presume();
    return this.#release();
  }

  #observe(row: TableRow): void {
    let inDoubt = this.#clear < this.#waiting.length;
    if (this.#fits(row)) {
      inDoubt = false;
      for (const column of this.#typed) {
        column.observe(row);
        inDoubt ||= column.inDoubt;
      }
    }
    this.#waiting.push(row);
    if (inDoubt) {
      this.#lookedAhead += row.cells.reduce((sum, cell) => sum + cell.length + 1, 0);
      if (this.#lookedAhead > LOOK_AHEAD) this.#presume();
    } else {
      this.#clear = this.#waiting.length;
      this.#lookedAhead = 0;
    }
  }

  #presume(): void {
    for (const column of this.#typed) column.presume(this.#typed);
    this.#clear = this.#waiting.length;
    this.#lookedAhead = 0;
  }

  *#release(): Iterable<ReadBatch> {
    const rows = this.#waiting.splice(0, this.#clear);
    this.#clear = 0;
    for (let at = 0; at < rows.length; ) {
      at = this.#fill(rows, at);
      yield this.#batcher.take();
    }
  }

  /** Adds rows until the batch is full, and returns where it stopped. */
  #fill(rows: readonly TableRow[], from: number): number {
    let at = from;
    for (let row = rows[at]; row && !this.#batcher.full; row = rows[++at]) {
      const record = this.#fits(row) ? this.#build(row.cells, row.values) : undefined;
      if (record) this.#batcher.add(record, row.line);
      else this.#batcher.reject(this.#asText(row), `line ${row.line}: ${this.#explain(row)}`);
    }
    return at;
  }

  #fits({ cells, fault }: TableRow): boolean {
    const { fields, least, most } = this.#layout;
    if (fault !== undefined || cells.length < least || cells.length > most) return false;
    return cells.length <= fields.length || !cells.slice(fields.length).some(isFilled);
  }

  #explain(row: TableRow): string {
    const { cells, values, fault } = row;
    if (fault) return fault;
    if (!this.#fits(row)) {
      const { length } = this.#layout.fields;
      const hint = cells.length > length && !values ? '; put quotes around a cell that holds the delimiter' : '';
      return `expected ${length} ${length === 1 ? 'cell' : 'cells'}, but found ${cells.length}${hint}`;
    }
    const cellOf = (column: TypedColumn) => cells[column.index] ?? '';
    const bad = this.#typed.filter(
      (column) => column.readValue(values?.[column.index] ?? cellOf(column)) === undefined,
    );
    return bad.map((column) => column.explain(cellOf(column))).join('; ');
  }

  #asText({ cells }: TableRow): Row {
    const { fields } = this.#layout;
    const known = cells.map((_, index) => fields[index]?.name ?? '');
    const row: Row = {};
    for (const [index, name] of (cells.length > fields.length ? fieldNames(known) : known).entries()) {
      if (cells[index] || !fields[index]?.optional) setField(row, name, cells[index] ?? '');
    }
    return row;
  }
}
