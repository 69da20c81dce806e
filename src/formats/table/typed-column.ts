import { invalid } from '../../values/data-error.ts';
import { toJson } from '../../values/json.ts';
import type { Value } from '../../values/value.ts';
import type { ColumnType, ReadOptions } from '../options.ts';
import { dateNotation, datetimeNotation } from './dates.ts';
import { geometryNotation } from './geometry.ts';
import type { Choice, Notation } from './notation.ts';
import { integerNotation, numberNotation } from './numbers.ts';
import { isFilled, showCell, type TableRow } from './row.ts';

const truths = new Map([
  ...'true t yes y 1 on wahr ja vrai oui'.split(' ').map((word) => [word, true] as const),
  ...'false f no n 0 off falsch nein faux non'.split(' ').map((word) => [word, false] as const),
]);

export function notationOf(type: Exclude<ColumnType, 'string'>, options: ReadOptions, commaIsUsual: boolean): Notation {
  switch (type) {
    case 'number':
      return numberNotation(commaIsUsual);
    case 'integer':
      return integerNotation(commaIsUsual);
    case 'date':
      return dateNotation(options);
    case 'datetime':
      return datetimeNotation(options);
    case 'geometry':
      return geometryNotation(options);
    case 'boolean':
      return { expected: 'true or false', read: (text) => truths.get(text) ?? truths.get(text.toLowerCase()) };
  }
}

/** A column that is not text. It follows the convention of the options, or else of its first telling cell. */
export class TypedColumn {
  readonly name: string;
  readonly index: number;
  readonly #notation: Notation;
  #convention: string;
  #unsettled: Choice | undefined;
  /** The place that showed the convention, if one did. */
  #shownAt: string | undefined;
  /** The first cell with two meanings, while nothing has settled which. */
  #doubt: { text: string; place: string } | undefined;

  constructor(name: string, index: number, notation: Notation, options: ReadOptions) {
    const { choice } = notation;
    const given = choice && options[choice.option];
    this.name = name;
    this.index = index;
    this.#notation = notation;
    this.#convention = given ?? choice?.conventions[0] ?? '';
    this.#unsettled = given ? undefined : choice;
  }

  get inDoubt(): boolean {
    return this.#doubt !== undefined;
  }

  /** `undefined` for a bad cell. Its row must have been observed, and the column must not be in doubt. */
  read(cell: string): Value | undefined {
    if (cell === '') return null;
    const value = this.#readAs(cell, this.#convention);
    if (value !== undefined) return value;
    return isFilled(cell) ? this.#readAs(cell.trim(), this.#convention) : null;
  }

  /** As `read`, for a cell that may have a type of its own. The column's convention is only for text. */
  readValue(value: Value): Value | undefined {
    if (typeof value === 'string') return this.read(value);
    return value === null ? null : this.#readAs(toJson(value), this.#notation.choice?.conventions[0] ?? '');
  }

  observe({ cells, values, line }: TableRow): void {
    const cell = (values ?? cells)[this.index];
    if (this.learnsFrom(cell)) this.weigh(cell, `line ${line}`);
  }

  /** Whether a value is worth weighing. */
  learnsFrom(value: Value | undefined): value is string {
    return typeof value === 'string' && this.#unsettled?.mayDiffer(value) === true;
  }

  weigh(cell: string, place: string): void {
    const choice = this.#unsettled;
    if (!choice) return;
    const text = cell.trim();
    const [first, second] = choice.conventions.map((convention) => this.#notation.read(text, convention));
    if (first === second) return;
    if (first !== undefined && second !== undefined) {
      this.#doubt ??= { text, place };
    } else {
      this.#settle(choice.conventions[first === undefined ? 1 : 0]);
      this.#shownAt = place;
    }
  }

  /** Ends a doubt that the column's own cells have not, or throws. */
  presume(columns: readonly TypedColumn[]): void {
    const { choice, read } = this.#notation;
    if (!this.#doubt || !choice) return;
    const { text, place } = this.#doubt;
    const shown = choice.conventions.filter((convention) =>
      columns.some((column) => column.#shownAt !== undefined && column.#convention === convention),
    );
    const presumed = choice.presume(text, shown.length === 1 ? shown[0] : undefined);
    if (presumed === undefined) {
      const ways = choice.conventions.map((way) => `\`${choice.option}: "${way}"\` to read it as ${read(text, way)}`);
      throw invalid(`${place}: ${this.name} ${showCell(text)} is ambiguous; set ${ways.join(', or ')}`);
    }
    this.#settle(presumed);
  }

  /** Why `read` refused a cell. */
  explain(cell: string): string {
    const { expected, choice, advice } = this.#notation;
    const text = cell.trim();
    const problem = `${this.name} ${showCell(text)} is not ${expected}`;
    if (choice?.conventions.some((convention) => this.#readAs(text, convention) !== undefined)) {
      const source = this.#shownAt === undefined ? '' : `, which ${this.#shownAt} shows`;
      return `${problem} under \`${choice.option}: "${this.#convention}"\`${source}`;
    }
    const fix = advice?.(text);
    return fix ? `${problem}; ${fix}` : problem;
  }

  #readAs(text: string, convention: string): Value | undefined {
    const value = this.#notation.read(text, convention);
    return value === undefined || this.#notation.allows?.(value, text) === false ? undefined : value;
  }

  #settle(convention: string): void {
    this.#convention = convention;
    this.#unsettled = undefined;
    this.#doubt = undefined;
  }
}
