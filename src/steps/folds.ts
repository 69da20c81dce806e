import { compare } from '../values/compare.ts';
import { invalid } from '../values/data-error.ts';
import { fromBigInt, isNumeric } from '../values/number.ts';
import { describeType, type Value } from '../values/value.ts';

/** One function of `aggregate`, over one group. */
export interface Fold {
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
    const whole = this.#big === 0n ? this.#whole : fromBigInt(this.#big + BigInt(this.#whole));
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

class Count implements Fold {
  #count = 0;

  add(value: Value): void {
    if (value !== null) this.#count++;
  }

  result(): Value {
    return this.#count;
  }
}

class Last implements Fold {
  protected value: Value | undefined;

  add(value: Value): void {
    this.value = value;
  }

  result(): Value {
    return this.value ?? null;
  }
}

class First extends Last {
  override add(value: Value): void {
    if (this.value === undefined) this.value = value;
  }
}

class Extreme implements Fold {
  readonly #sign: number;
  #best: Value = null;

  constructor(sign: number) {
    this.#sign = sign;
  }

  refuses(value: Value): string | undefined {
    const best = this.#best;
    if (value === null || compare(value, best ?? value) !== undefined) return undefined;
    return `is ${describeType(value)}, which has no order${best === null ? '' : ` with ${describeType(best)}`}`;
  }

  add(value: Value): void {
    if (this.#best === null || compare(value, this.#best) === this.#sign) this.#best = value;
  }

  result(): Value {
    return this.#best;
  }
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

export const folds = {
  count: {
    summary: 'How many values are not null. `"*"` counts the records.',
    make: () => new Count(),
  },
  sum: { summary: 'The total of the numbers, or 0. Integers add exactly at any size.', make: () => new Sum() },
  mean: { summary: 'The average of the numbers, or null if there are none.', make: () => new Mean() },
  min: { summary: 'The least number, text or time.', make: () => new Extreme(-1) },
  max: { summary: 'The greatest number, text or time.', make: () => new Extreme(1) },
  median: {
    summary: 'The middle number, or the mean of the middle two.',
    make: () => ({ ...collecting(median), refuses: notNumber }),
  },
  stddev: {
    summary: 'The standard deviation of a sample, or null for fewer than two numbers.',
    make: standardDeviation,
  },
  first: { summary: "The first record's value, even if that is null.", make: () => new First() },
  last: { summary: "The last record's value, even if that is null.", make: () => new Last() },
  list: {
    summary: 'Every value in order, nulls included. `"*"` lists the records.',
    make: () => collecting((values) => values),
  },
} satisfies Record<string, { summary: string; make(): Fold }>;
