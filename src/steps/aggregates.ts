import * as z from 'zod';
import { fieldName, fieldNames } from '../pipeline/specs.ts';
import { compare, type Key } from '../values/compare.ts';
import { invalid } from '../values/data-error.ts';
import { fieldPicker, fieldReader, keyReader, ownFieldWriter } from '../values/fields.ts';
import { fromBigInt, isNumeric } from '../values/number.ts';
import { describeType, type Row, type Value } from '../values/value.ts';

interface Fold {
  /** What is wrong with the value, if anything. Asked of all folds first, so a rejected record counts in none. */
  refuses?(value: Value): string | undefined;
  add(value: Value): void;
  result(): Value;
}

function notNumber(value: Value): string | undefined {
  if (value === null || isNumeric(value)) return undefined;
  return `is ${describeType(value)}, not a number; type it under "columns", or convert it with number()`;
}

/** Integers add exactly at any size. Fractions carry their rounding error along (Neumaier's method). */
class Sum implements Fold {
  count = 0;
  #big = 0n;
  #whole = 0;
  #fraction = 0;
  #lost = 0;
  refuses = notNumber;

  add(value: Value): void {
    if (!isNumeric(value)) return;
    this.count++;
    if (typeof value === 'bigint') this.#big += value;
    else if (!Number.isSafeInteger(value)) {
      const sum = this.#fraction + value;
      this.#lost +=
        Math.abs(this.#fraction) >= Math.abs(value) ? this.#fraction - sum + value : value - sum + this.#fraction;
      this.#fraction = sum;
    } else if (Number.isSafeInteger(this.#whole + value)) this.#whole += value;
    else this.#big += BigInt(value);
  }

  result(): Value {
    const whole = fromBigInt(this.#big + BigInt(this.#whole));
    if (this.#fraction === 0 && this.#lost === 0) return whole;
    const sum = Number(whole) + this.#fraction + this.#lost;
    if (!Number.isFinite(sum)) throw invalid('a sum is beyond 1e308');
    return sum;
  }
}

class Mean extends Sum {
  override result(): Value {
    if (this.count === 0) return null;
    const sum = super.result();
    const count = BigInt(this.count);
    return typeof sum === 'bigint' && sum % count === 0n ? fromBigInt(sum / count) : Number(sum) / this.count;
  }
}

function extreme(sign: number): Fold {
  let best: Value = null;
  return {
    refuses(value) {
      if (value === null || compare(value, best ?? value) !== undefined) return undefined;
      return `is ${describeType(value)}, which has no order${best === null ? '' : ` with ${describeType(best)}`}`;
    },
    add(value) {
      if (best === null || compare(value, best) === sign) best = value;
    },
    result: () => best,
  };
}

/** A fold over a running value. */
function folding<State>(
  state: State,
  next: (state: State, value: Value) => State,
  result: (state: State) => Value,
): Fold {
  let current = state;
  return {
    add(value) {
      current = next(current, value);
    },
    result: () => result(current),
  };
}

function collecting(result: (values: Value[]) => Value): Fold {
  const values: Value[] = [];
  return { add: (value) => void values.push(value), result: () => result(values) };
}

function median(values: Value[]): Value {
  const numbers = values.filter(isNumeric);
  const sorted = numbers.every((number) => typeof number === 'number')
    ? Float64Array.from(numbers).sort()
    : numbers.sort((a, b) => compare(a, b) ?? 0);
  const middle = new Mean();
  for (const number of sorted.slice((sorted.length - 1) >> 1, (sorted.length >> 1) + 1)) middle.add(number);
  return middle.result();
}

/** Of a sample, by Welford's method. */
function standardDeviation(): Fold {
  let count = 0;
  let mean = 0;
  let squares = 0;
  return {
    refuses: notNumber,
    add(value) {
      if (value === null) return;
      const difference = Number(value) - mean;
      mean += difference / ++count;
      squares += difference * (Number(value) - mean);
    },
    result: () => (count < 2 ? null : Math.sqrt(squares / (count - 1))),
  };
}

const folds = {
  count: () => folding<number>(0, (count, value) => (value === null ? count : count + 1), Number),
  sum: () => new Sum(),
  mean: () => new Mean(),
  min: () => extreme(-1),
  max: () => extreme(1),
  median: () => ({ ...collecting(median), refuses: notNumber }),
  stddev: standardDeviation,
  first: () =>
    folding<Value | undefined>(
      undefined,
      (first, value) => (first === undefined ? value : first),
      (first) => first ?? null,
    ),
  last: () =>
    folding<Value>(
      null,
      (_, value) => value,
      (last) => last,
    ),
  list: () => collecting((values) => values),
} satisfies Record<string, () => Fold>;

const foldNames = Object.keys(folds);

const foldSpec = z
  .strictObject(Object.fromEntries(foldNames.map((name) => [name, fieldName.optional()])))
  .refine((fold) => Object.keys(fold).length === 1, {
    message: `expected exactly one of ${foldNames.join(', ')}`,
    when: ({ issues }) => issues.length === 0,
  });

export const groupOptions = {
  by: fieldNames.optional().describe('The fields whose values make a group.'),
  fields: z
    .record(fieldName, foldSpec)
    .default({})
    .describe(`Each result, as \`name: { function: field }\`: ${foldNames.join(', ')}. \`"*"\` is the whole record.`),
};

export interface Groups {
  /** Throws, and changes nothing, if a value is of the wrong type. */
  add(row: Row): void;
  results(): Iterable<Row>;
}

/** Gives the maker of empty groups. Without `by` there is always one group. */
export function grouping({ by, fields }: z.output<z.ZodObject<typeof groupOptions>>): () => Groups {
  const groupKey = by ? keyReader(by) : () => null;
  const pick = fieldPicker(by ?? []);
  const outputs = Object.entries(fields).flatMap(([name, fold]) =>
    Object.entries(folds).flatMap(([kind, make]) => {
      const field = fold[kind];
      if (field === undefined) return [];
      return { field, make, read: field === '*' ? (row: Row) => row : fieldReader(field), write: ownFieldWriter(name) };
    }),
  );
  const startGroup = (row: Row) => ({
    head: pick(row, {}),
    parts: outputs.map((output): typeof output & { fold: Fold } => ({ fold: output.make(), ...output })),
  });

  return () => {
    const groups = new Map<Key, ReturnType<typeof startGroup>>(by ? [] : [[null, startGroup({})]]);
    return {
      add(row) {
        const key = groupKey(row);
        const known = groups.get(key);
        const group = known ?? startGroup(row);
        for (const { fold, read, field } of group.parts) {
          const reason = fold.refuses?.(read(row) ?? null);
          if (reason) throw invalid(`${field} ${reason}`);
        }
        for (const { fold, read } of group.parts) fold.add(read(row) ?? null);
        if (!known) groups.set(key, group);
      },
      *results() {
        for (const { head, parts } of groups.values()) {
          for (const { fold, write } of parts) write(head, fold.result());
          yield head;
        }
      },
    };
  };
}
