import { formatInstant } from '../../values/time.ts';

const DAY = 86_400_000;
/** The serial numbers of 1 January 1970 in the two date systems, and of the first day of the year 10000. */
const EPOCH_1900 = 25_569;
const EPOCH_1904 = 24_107;
const END = 2_958_466;
/** Excel counts a 29 February 1900, which never was. */
const PHANTOM_DAY = 60;

export type TimeKind = 'date' | 'datetime' | 'time';

/** What a number format shows, if it is a date or a time. */
export function kindOfFormat(code: string): TimeKind | undefined {
  const [shown = ''] = code.replace(/"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|general|am\/pm/gi, '').split(';');
  const hasTime = /[hs]|\[m+\]/i.test(shown);
  if (/[yd]|mmm/i.test(shown)) return hasTime ? 'datetime' : 'date';
  return hasTime ? 'time' : /m/i.test(shown) ? 'date' : undefined;
}

/** For the formats that a workbook uses without spelling them out. Those from 27 to 36 and from 50 are East Asian. */
export function kindOfBuiltIn(id: number): TimeKind | undefined {
  const within = (from: number, to: number) => id >= from && id <= to;
  if (id === 22) return 'datetime';
  if (within(18, 21) || within(32, 33) || within(45, 47)) return 'time';
  return within(14, 17) || within(27, 36) || within(50, 58) ? 'date' : undefined;
}

/** `undefined` for a number that no calendar has. A time of day that the format hides is kept. */
export function fromSerial(serial: number, kind: TimeKind, is1904: boolean): string | undefined {
  if (serial < 0 || serial >= END - (is1904 ? EPOCH_1900 - EPOCH_1904 : 0)) return undefined;
  const elapsed = Math.round(serial * DAY);
  if (kind === 'time') return clockTime(elapsed);
  if (!is1904 && (serial < 1 || Math.floor(serial) === PHANTOM_DAY)) return undefined;
  const epoch = is1904 ? EPOCH_1904 : EPOCH_1900 - (serial < PHANTOM_DAY ? 1 : 0);
  const text = formatInstant(elapsed - epoch * DAY);
  return kind === 'date' && elapsed % DAY === 0 ? text.slice(0, 10) : text;
}

/** The serial number of a date or a time in its one spelling, if it would be read back as the same text. */
export function toSerial(text: string): number | undefined {
  if (!/^\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\d\.\d{3}Z)?$/.test(text)) return undefined;
  const serial = Date.parse(text) / DAY + EPOCH_1900;
  const isSame = serial > PHANTOM_DAY && fromSerial(serial, text.length > 10 ? 'datetime' : 'date', false) === text;
  return isSame ? serial : undefined;
}

/** Milliseconds as `08:30:00`. A duration's hours may pass 24. */
export function clockTime(elapsed: number): string {
  const hours = String(Math.floor(elapsed / 3_600_000)).padStart(2, '0');
  return hours + formatInstant(elapsed).slice(13, elapsed % 1000 === 0 ? 19 : 23);
}
