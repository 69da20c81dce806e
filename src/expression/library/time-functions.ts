import { isDate } from '../../values/time.ts';
import { finite, type Numeric } from '../operations/arithmetic.ts';
import { refuse } from '../operations/site.ts';
import {
  checkFormat,
  checkReadingFormat,
  inZone,
  readInstant,
  readInZone,
  writeDate,
  writeInstant,
  zoneNamed,
} from './calendar.ts';
import { defineClockFunction, defineFunction, exampleTime } from './definition.ts';
import { number, numberOrText, optional, text } from './parameters.ts';
import { DAY, fixedLength, isWholeDays, lengths, readDuration, unitNamed } from './time-units.ts';

const time = text('time', readInstant);
const unit = text('unit', unitNamed);
const zone = optional(text('zone', zoneNamed));
const epochUnit = optional(text('unit', fixedLength));

export const timeFunctions = [
  defineClockFunction({
    name: 'now',
    parameters: [],
    summary: 'The current time.',
    example: ['now()', exampleTime],
    run: writeInstant,
  }),
  defineClockFunction({
    name: 'today',
    parameters: [zone],
    summary: 'The current date, in UTC or in a zone.',
    example: ['today()', '2027-01-31'],
    run: (instant, zone) => dateOf(writeInstant(instant), zone),
  }),
  defineFunction({
    name: 'date',
    parameters: [time, zone],
    summary: 'The date on which a time falls, in UTC or in a zone.',
    example: ["date('2027-01-31T23:30:00Z', 'Europe/Berlin')", '2027-02-01'],
    run: dateOf,
  }),
  defineFunction({
    name: 'parseTime',
    parameters: [text('text'), optional(text('format', checkReadingFormat)), zone],
    summary: 'Reads ISO 8601, or text in a format, as a time. Text without an offset is in `zone`, or else in UTC.',
    example: ["parseTime('31.01.2027 09:30', 'dd.MM.yyyy HH:mm', 'Europe/Berlin')", exampleTime],
    run: (text, format, zone) =>
      writeInstant(format === undefined && zone === undefined ? readInstant(text) : readInZone(text, format, zone)),
  }),
  defineFunction({
    name: 'formatTime',
    parameters: [time, optional(text('format', checkFormat)), zone],
    summary: 'A time as English text in a format, in UTC or in a zone. The default is ISO 8601 with the offset.',
    example: ["formatTime('2027-01-31T08:30:00Z', 'd MMM yyyy, HH:mm', 'Asia/Tokyo')", '31 Jan 2027, 17:30'],
    run(time, format, zone) {
      const local = inZone(time, zone);
      return format === undefined ? local.toISO() : local.toFormat(checkFormat(format));
    },
  }),
  defineFunction({
    name: 'addTime',
    parameters: [time, numberOrText('amount', readDuration), optional(unit), zone],
    summary: "Adds a duration such as `'-2h'`, or a number of a unit. A date stays a date when whole days are added.",
    example: [
      "[addTime('2027-01-31', 1, 'month'), addTime(now(), '-30m')]",
      ['2027-02-28', '2027-01-31T08:00:00.000Z'],
    ],
    run(time, amount, unit, zone) {
      if (typeof amount !== 'string') {
        return addUnits(time, amount, unit ?? refuse("a number needs a unit, as in addTime(time, 3, 'days')"), zone);
      }
      if (unit !== undefined) refuse('with a unit, the amount must be a number; convert it with number(…)');
      return addMilliseconds(time, readDuration(amount));
    },
  }),
  defineFunction({
    name: 'diffTime',
    parameters: [text('end', readInstant), text('start', readInstant), unit, zone],
    summary: 'How many of a unit lie between two times, with a fraction; negative if `end` comes first.',
    example: ["diffTime('2027-02-01T12:00:00Z', '2027-01-31', 'days')", 1.5],
    run(end, start, name, zone) {
      const unit = unitNamed(name);
      const length = zone === undefined ? lengths[unit] : undefined;
      if (length !== undefined) return (readInstant(end) - readInstant(start)) / length;
      return finite(inZone(end, zone).diff(inZone(start, zone), unit).as(unit));
    },
  }),
  defineFunction({
    name: 'startOf',
    parameters: [time, unit, zone],
    summary: 'The start of the unit in which a time falls. Weeks start on Monday, and a date gives a date.',
    example: ["startOf('2027-01-31T08:30:00Z', 'month')", '2027-01-01T00:00:00.000Z'],
    run(time, unit, zone) {
      const start = inZone(time, zone).startOf(unitNamed(unit));
      return isDate(time) ? writeDate(start) : writeInstant(start.toMillis());
    },
  }),
  defineFunction({
    name: 'endOf',
    parameters: [time, unit, zone],
    summary: 'The last millisecond of the unit in which a time falls, or for a date its last day.',
    example: ["endOf('2028-02-10', 'month')", '2028-02-29'],
    run(time, unit, zone) {
      const end = inZone(time, zone).endOf(unitNamed(unit));
      return isDate(time) ? writeDate(end) : writeInstant(end.toMillis());
    },
  }),
  defineFunction({
    name: 'timeParts',
    parameters: [time, zone],
    summary:
      'An object of `year quarter month day hour minute second millisecond`, `weekday` (Monday is 1) and `week`.',
    example: ["timeParts('2027-01-31').weekday", 7],
    run(time, zone) {
      const { year, quarter, month, day, hour, minute, second, millisecond, weekday, weekNumber } = inZone(time, zone);
      return { year, quarter, month, day, hour, minute, second, millisecond, weekday, week: weekNumber };
    },
  }),
  defineFunction({
    name: 'toEpoch',
    parameters: [time, epochUnit],
    summary: 'The whole milliseconds, or another unit, since 1970.',
    example: ["toEpoch('1970-01-02', 'seconds')", 86_400],
    run: (time, unit = 'ms') => Math.floor(readInstant(time) / fixedLength(unit)),
  }),
  defineFunction({
    name: 'fromEpoch',
    parameters: [number('number'), epochUnit],
    summary: 'The time that lies a number of milliseconds, or of another unit, after 1970.',
    example: ["fromEpoch(86400, 'seconds')", '1970-01-02T00:00:00.000Z'],
    run: (count, unit = 'ms') => writeInstant(Number(count) * fixedLength(unit)),
  }),
];

function dateOf(time: string, zone: string | undefined): string {
  return zone === undefined ? writeInstant(readInstant(time)).slice(0, 10) : writeDate(inZone(time, zone));
}

function addMilliseconds(time: string, milliseconds: number): string {
  const result = writeInstant(readInstant(time) + milliseconds);
  return milliseconds % DAY === 0 && isDate(time) ? result.slice(0, 10) : result;
}

/** In a zone, days and longer units follow its calendar, so they keep the time of day across a change of the clocks. */
function addUnits(time: string, amount: Numeric, name: string, zone: string | undefined): string {
  const unit = unitNamed(name);
  const count = Number(amount);
  const length = zone === undefined ? lengths[unit] : undefined;
  if (length !== undefined) return addMilliseconds(time, count * length);
  if (isWholeDays(unit) && !Number.isInteger(count)) refuse('on a calendar, the amount must be a whole number');
  const result = inZone(time, zone).plus({ [unit]: count });
  return isDate(time) && isWholeDays(unit) ? writeDate(result) : writeInstant(result.toMillis());
}
