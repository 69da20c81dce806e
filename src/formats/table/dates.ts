import { formatInstant, isDate, parseInstant } from '../../values/time.ts';
import type { ReadOptions } from '../options.ts';
import type { Choice, Notation } from './notation.ts';

const choice: Choice = {
  option: 'dateOrder',
  conventions: ['dmy', 'mdy'],
  mayDiffer: (text) => text[4] !== '-' || text[7] !== '-',
  // No country that writes dates with dots puts the month first.
  presume: (text, elsewhere) => elsewhere ?? (/^\d+\.\s?\d+\./.test(text) ? 'dmy' : undefined),
};

const months = 'january february march april may june july august september october november december'.split(' ');

/** Any day but 29 February, in its final form. It spares most cells the far slower `isDate`. */
const plainDate =
  /^\d\d\d\d-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)$/;
const weekday = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]*\s+/i;
const threeParts = /^(\d+|[a-z]+)(?:st|nd|rd|th)?[-/.,\s]+(\d+|[a-z]+)(?:st|nd|rd|th)?[-/.,\s]+(\d+)\.?$/i;
const timeOfDay = /(?:T|,?\s+)(\d\d?)(:\d\d)(:\d\d(?:[.,]\d+)?)?\s?(?:([ap])\.?m\.?)?\s?(?:Z|UTC|GMT)?([-+][\d:]+)?$/i;

/** Longer than any date with its weekday, time and offset. */
const LONGEST = 80;

export function dateNotation(options: ReadOptions): Notation {
  return notation('a date', options, (text, order) => {
    if (plainDate.test(text)) return text;
    const { day, time } = readParts(text, order, options) ?? {};
    // Spreadsheets and databases often give a date the time 00:00. Any other time would be lost.
    return /^T00:00[0:.]*$/.test(time ?? '') ? day : undefined;
  });
}

export function datetimeNotation(options: ReadOptions): Notation {
  return notation('a date and time', options, (text, order) => {
    let instant = parseInstant(text);
    if (instant === undefined) {
      const parts = readParts(text, order, options);
      instant = parts && parseInstant(parts.day + parts.time);
    }
    return instant === undefined ? undefined : formatInstant(instant);
  });
}

function notation(expected: string, options: ReadOptions, read: Notation['read']): Notation {
  function advice(text: string): string | undefined {
    const settled = { dateOrder: options.dateOrder ?? 'dmy', firstYear: 2000 } as const;
    const orders = options.dateOrder ? [options.dateOrder] : [...choice.conventions, 'ymd'];
    const reads = (given: ReadOptions) => orders.some((order) => readParts(text, order, given));
    if (reads(options)) return 'it has a time of day, so make the column `datetime`';
    return reads(settled) ? 'its year has two digits, so set `firstYear` (such as 1950) and `dateOrder`' : undefined;
  }
  return { expected, read, advice, choice };
}

/** The ISO 8601 day and time that a text spells. */
function readParts(text: string, order: string, options: ReadOptions): { day: string; time: string } | undefined {
  if (text.length > LONGEST) return undefined;
  const clock = timeOfDay.exec(text);
  const day = readDay(text.slice(0, clock?.index).replace(weekday, ''), order, options);
  const time = clock ? readTime(clock) : 'T00:00';
  return day && time && parseInstant(day + time) !== undefined ? { day, time } : undefined;
}

function readTime([, hour, minutes, seconds = '', half, offset = '']: RegExpExecArray): string | undefined {
  let hours = Number(hour);
  if (half && hours > 12) return undefined;
  if (half) hours = (hours % 12) + (half.toLowerCase() === 'p' ? 12 : 0);
  return `T${twoDigits(hours)}${minutes}${seconds.replace(',', '.')}${offset}`;
}

function readDay(text: string, order: string, options: ReadOptions): string | undefined {
  const [, a = '', b = '', c = ''] = threeParts.exec(text) ?? /^(\d{4})(\d\d)(\d\d)$/.exec(text) ?? [];
  const named = (part: string) => /^[a-z]/i.test(part);
  let [day, month, year] = [a, b, c];
  if (named(a) || (order === 'mdy' && a.length <= 2 && !named(b))) [month, day] = [a, b];
  else if (a.length === 4 || (order === 'ymd' && (c.length <= 2 || !named(b)))) [year, day] = [a, c];

  const monthNumber = named(month) ? monthNamed(month) : Number(month);
  const iso = `${fullYear(year, options)}-${twoDigits(monthNumber)}-${day.padStart(2, '0')}`;
  return isDate(iso) ? iso : undefined;
}

function monthNamed(name: string): number {
  return name.length < 3 ? 0 : months.findIndex((month) => month.startsWith(name.toLowerCase())) + 1;
}

/** With two digits, the text shows neither the century nor which part is the year. */
function fullYear(year: string, { firstYear, dateOrder }: ReadOptions): string {
  if (year.length !== 2 || firstYear === undefined || dateOrder === undefined) return year;
  return String(firstYear + ((Number(year) - (firstYear % 100) + 100) % 100));
}

function twoDigits(number: number): string {
  return String(number).padStart(2, '0');
}
