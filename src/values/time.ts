const iso = /^(\d{4}-\d\d-\d\d)(?:[Tt ](\d\d:\d\d)(:\d\d(?:\.\d+)?)? ?(?:[Zz]|([-+]\d\d)(?::?(\d\d))?)?)?$/;

/** Whether text is a day of the calendar, written as `2027-01-31`. */
export function isDate(text: string): boolean {
  if (text.length !== 10 || !iso.test(text)) return false;
  // Date.parse rolls 30 February over into March.
  return new Date(Date.parse(text)).getUTCDate() === Number(text.slice(8));
}

/** Milliseconds since 1970, from an ISO 8601 date or time. One without an offset is in UTC. */
export function parseInstant(text: string): number | undefined {
  const [, day = '', minutes = '00:00', seconds = ':00', offset, offsetMinutes = '00'] = iso.exec(text) ?? [];
  if (!isDate(day)) return undefined;
  const instant = Date.parse(`${day}T${minutes}${seconds}${offset ? `${offset}:${offsetMinutes}` : 'Z'}`);
  return Number.isNaN(instant) ? undefined : instant;
}

/** The one spelling of a time, `2027-01-31T08:30:00.000Z`, so that times order as text. */
export function formatInstant(instant: number): string {
  return new Date(instant).toISOString();
}
