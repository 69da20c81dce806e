import type { Limits } from '../../values/limits.ts';
import { isRow, type Row, type Value } from '../../values/value.ts';
import { Batcher } from '../batch.ts';
import type { Format, ReadBatch } from '../format.ts';
import type { ReadOptions } from '../options.ts';
import { toRecord } from '../records.ts';
import { typeFields } from '../typed-fields.ts';
import { Element } from './element.ts';
import { type Attributes, scanXml, type Visitor } from './scan.ts';
import { Selector } from './selector.ts';

export const readXml: Format['read'] = (bytes, options, limits) =>
  typeFields(batchesOf(bytes, options, limits), options, textOfElement);

/** An element with attributes is an object, and it is its text that `columns` types. */
function textOfElement(value: Value): Value {
  return isRow(value) && typeof value.value === 'string' ? value.value : value;
}

async function* batchesOf(
  bytes: AsyncIterable<Uint8Array>,
  { records, encoding, rowNumber }: ReadOptions,
  limits: Limits,
): AsyncGenerator<ReadBatch> {
  const selector = new Selector(records);
  const batcher = new Batcher(rowNumber);
  const ready: ReadBatch[] = [];
  const gatherer = new Gatherer(selector, (row, line) => {
    batcher.add(row, line);
    if (batcher.full) ready.push(batcher.take());
  });
  for await (const _ of scanXml(bytes, gatherer, limits, encoding)) {
    if (selector.isUnclear) break;
    if (batcher.size > 0) ready.push(batcher.take());
    yield* ready.splice(0);
  }
  const fault = selector.fault();
  if (fault) throw fault;
}

class Gatherer implements Visitor {
  readonly #selector: Selector;
  readonly #pass: (row: Row, line: number) => void;
  readonly #open: Element[] = [];
  #line = 0;

  constructor(selector: Selector, pass: (row: Row, line: number) => void) {
    this.#selector = selector;
    this.#pass = pass;
  }

  get inRecord(): boolean {
    return this.#open.length > 0;
  }

  open(name: string, attributes: Attributes, line: number): void {
    if (!this.inRecord) {
      if (!this.#selector.enter(name)) return;
      this.#line = line;
    }
    this.#open.push(new Element(attributes));
  }

  text(text: string): void {
    const element = this.#open.at(-1);
    if (element) element.text += text;
  }

  close(name: string): void {
    const value = this.#open.pop()?.value();
    const parent = this.#open.at(-1);
    if (parent) {
      parent.add(name, value ?? null);
      return;
    }
    this.#selector.leave();
    if (value !== undefined) this.#pass(value === '' ? {} : toRecord(value), this.#line);
  }
}
