import * as z from 'zod';

type Units = Readonly<Record<string, number>>;

const milliseconds: Units = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
const bytes: Units = { TB: 2 ** 40, GB: 2 ** 30, MB: 2 ** 20, KB: 2 ** 10, B: 1 };

function parseAmount(text: string, units: Units): number | undefined {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ?([a-zA-Z]+)$/.exec(text) ?? [];
  const factor = Object.hasOwn(units, unit) ? units[unit] : undefined;
  return factor === undefined ? undefined : Math.round(Number(amount) * factor);
}

function formatAmount(amount: number, units: Units): string {
  const [unit, factor] = Object.entries(units).find(([, factor]) => amount % factor === 0) ?? ['', 1];
  return `${amount / factor}${unit}`;
}

function amountSpec(units: Units, expected: string) {
  return z
    .string({ error: (issue) => (issue.input === undefined ? undefined : `expected ${expected}`) })
    .regex(new RegExp(`^\\d+(\\.\\d+)? ?(${Object.keys(units).join('|')})$`), `expected ${expected}`)
    .transform((text) => parseAmount(text, units) ?? 0)
    .refine((amount) => amount > 0, 'must be more than zero');
}

/** Milliseconds, from text such as `250ms`, `30s`, `5m`, `2h` or `7d`. */
export const parseDuration = (text: string) => parseAmount(text, milliseconds);
export const formatDuration = (amount: number) => formatAmount(amount, milliseconds);
export const formatSize = (amount: number) => formatAmount(amount, bytes);

export const duration = amountSpec(milliseconds, 'a duration such as 250ms, 30s, 5m, 2h or 7d');
export const size = amountSpec(bytes, 'a size such as 512KB, 10MB or 2GB');

/** A duration that a timer can wait for: Node fires longer ones at once. */
export const delay = duration.refine((amount) => amount <= 24 * 86_400_000, 'must be at most 24d');
