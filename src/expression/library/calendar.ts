import { createRequire } from 'node:module';
import { LRUCache } from 'lru-cache';
import type * as Luxon from 'luxon';
import { formatInstant, isDate, parseInstant } from '../../values/time.ts';
import { refuse } from '../operations/site.ts';

const FIRST_INSTANT = Date.parse('0000-01-01T00:00:00.000Z');
const LAST_INSTANT = Date.parse('9999-12-31T23:59:59.999Z');

export function readInstant(time: string): number {
  return (
    parseInstant(time) ??
    refuse(
      'the text is not a date or time like 2027-01-31 or 2027-01-31T08:30:00Z; read it with parseTime(text, format)',
    )
  );
}

/** Outside these years, times would no longer order as text. */
export function writeInstant(instant: number): string {
  if (!(instant >= FIRST_INSTANT && instant <= LAST_INSTANT)) refuse('the time is outside the years 0000 to 9999');
  return formatInstant(Math.round(instant));
}

export function writeDate(time: Luxon.DateTime): string {
  return writeInstant(time.toMillis() + time.offset * 60_000).slice(0, 10);
}

let library: typeof Luxon | undefined;

function luxon(): typeof Luxon {
  const loaded: typeof Luxon = library ?? createRequire(import.meta.url)('luxon');
  library = loaded;
  return loaded;
}

const zones = new LRUCache<string, Luxon.Zone>({ max: 1000 });

/** Luxon's own look-up would also take `local` and `system`, which depend on the host. */
export function zoneNamed(name: string): Luxon.Zone {
  const zone = zones.get(name) ?? findZone(name);
  zones.set(name, zone);
  return zone;
}

function findZone(name: string): Luxon.Zone {
  const { FixedOffsetZone, IANAZone } = luxon();
  if (name === 'UTC') return FixedOffsetZone.utcInstance;
  if (/^[-+](?:0\d|1[0-4]):[0-5]\d$/.test(name)) return FixedOffsetZone.parseSpecifier(`UTC${name}`);
  try {
    // Luxon keeps each spelling for ever, so it is given only the canonical one.
    return IANAZone.create(new Intl.DateTimeFormat('en-US', { timeZone: name }).resolvedOptions().timeZone);
  } catch {
    return refuse('the time zone is unknown; write one like UTC, Europe/Berlin or +05:30');
  }
}

const settings = (zone = 'UTC') => ({ zone: zoneNamed(zone), locale: 'en-US' });

/** A time as the clocks of a zone show it. A date is that day in the zone, not midnight in UTC. */
export function inZone(time: string, zone?: string): Luxon.DateTime {
  const { DateTime } = luxon();
  return isDate(time) ? DateTime.fromISO(time, settings(zone)) : DateTime.fromMillis(readInstant(time), settings(zone));
}

/** Reads text in a format, or else as ISO 8601. Without an offset of its own, it is in `zone`. */
export function readInZone(text: string, format: string | undefined, zone: string | undefined): number {
  const { DateTime } = luxon();
  const options = settings(zone);
  if (format === undefined) {
    const instant = readInstant(text);
    if (text.length > 10 && /[-+z]/i.test(text.slice(10))) return instant;
    return DateTime.fromMillis(instant, settings()).setZone(options.zone, { keepLocalTime: true }).toMillis();
  }
  checkReadingFormat(format);
  if (text.length > LONGEST_FORMAT) refuse('the text is too long to be a time');
  let time: Luxon.DateTime;
  try {
    time = DateTime.fromFormat(text, format, options);
  } catch {
    return refuse('the format has tokens that conflict, such as "H" with "a"');
  }
  return time.isValid ? time.toMillis() : refuse('the text does not fit the format, or names no real time');
}

const LONGEST_FORMAT = 200;

const tokensOf = (format: string) => format.replace(/'[^']*'/g, '');

export function checkFormat(format: string): string {
  if (format.length > LONGEST_FORMAT) refuse(`a format has at most ${LONGEST_FORMAT} characters`);
  const tokens = tokensOf(format);
  // These are other libraries' spellings, which Luxon would print as they stand or read as something else.
  if (/Y|%[a-zA-Z]/.test(tokens) || (tokens.includes('D') && /[My]/.test(tokens))) {
    refuse('in a format, the year is yyyy, the month MM and the day dd, as in "yyyy-MM-dd HH:mm:ss"');
  }
  if (/[dD]T|TH/.test(tokens)) refuse(`in a format, a letter that stands for itself is quoted, as in "dd'T'HH"`);
  return format;
}

/** Luxon would take a missing year from the host's clock. */
export function checkReadingFormat(format: string): void {
  if (!/[ykDfF]/.test(tokensOf(checkFormat(format)))) refuse('the format must include the year, as yyyy');
}
