import { createRequire } from 'node:module';
import { setImmediate as nextTurn } from 'node:timers/promises';
import * as z from 'zod';
import { messageOf } from '../../values/data-error.ts';
import { formatInstant } from '../../values/time.ts';
import { defineTrigger, type Watch } from '../trigger.ts';

/** A tick that is noticed later than this was missed: the machine slept, or the store was away. */
const LATE = 60_000;
/** Timers do not follow a change of the system's time, so a long wait is taken in pieces. */
const LONGEST_SLEEP = 30_000;
const BUSY_POLL = 250;

const options = z.strictObject({
  cron: z
    .string()
    // cron-parser fills in what is left out, and so reads "" as every minute.
    .regex(/^\s*\S+(?:\s+\S+){4,5}\s*$/, 'expected five fields, such as "0 2 * * *", or six with seconds first')
    .describe('Minute, hour, day of the month, month and day of the week. A sixth field, in front, is the second.'),
  timezone: z
    .string()
    .refine(isTimeZone, 'expected a time zone such as Europe/Berlin')
    .optional()
    .describe('The time zone of `cron`. Default: UTC.'),
  missed: z
    .enum(['once', 'all', 'skip'])
    .default('once')
    .describe('What becomes of ticks that passed while the server was down: the latest fires, each does, or none.'),
});

export const schedule = defineTrigger({
  name: 'schedule',
  summary: 'Fires at the times of a cron expression, unless its last run is still going. Its message is `{ time }`.',
  options,
  message: { time: 'any' },
  link({ cron, timezone: tz = 'UTC', missed }, at, _, id) {
    const { CronExpressionParser }: typeof import('cron-parser') = createRequire(import.meta.url)('cron-parser');
    // Without a seed, an `H` field is another number at each parse.
    const next = (after: number) =>
      CronExpressionParser.parse(cron, { currentDate: new Date(after), tz, hashSeed: id })
        .next()
        .getTime();
    try {
      next(0);
    } catch (error) {
      return at.at('cron').error(`cron: ${messageOf(error)}`);
    }
    return {
      complete: (given, now) => ({ time: formatInstant(now), ...given }),
      watch: (watch) => keepTime(watch, next, `${cron} ${tz}`, missed),
      upcoming(now, count) {
        const ticks: number[] = [];
        while (ticks.length < count) ticks.push(next(ticks.at(-1) ?? now));
        return ticks;
      },
    };
  },
});

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

async function keepTime(
  watch: Watch,
  next: (after: number) => number,
  form: string,
  missed: z.output<typeof options>['missed'],
): Promise<void> {
  const { clock, signal, log, since } = watch;
  const began = clock.now();
  // The ticks of an earlier form say nothing about this one.
  const notesAt = (tick: number) => [{ key: 'last', value: JSON.stringify({ form, tick }) }];
  const stored: { form?: string; tick: number } = JSON.parse((await watch.recall()).get('last') ?? '{"tick":0}');
  let last = stored.form === form ? Math.max(stored.tick, since) : Math.max(stored.tick, since || began);
  if (last !== stored.tick || stored.form !== form) await watch.note(notesAt(last));

  while (!signal.aborted) {
    let tick = next(last);
    const now = clock.now();
    if (tick > now) {
      await clock.sleep(Math.min(tick - now, LONGEST_SLEEP), signal);
      continue;
    }
    for (let later = next(tick); missed !== 'all' && later <= now && !signal.aborted; later = next(tick)) {
      tick = later;
      await nextTurn();
    }
    const isMissed = tick < began || now - tick > LATE;
    const time = formatInstant(tick);
    if (isMissed && missed === 'all' && watch.isBusy()) {
      await clock.sleep(BUSY_POLL, signal);
      continue;
    }
    const excuse = isMissed && missed === 'skip' ? 'it was missed' : watch.isBusy() && 'the last run is still going';
    if (excuse) {
      await watch.note(notesAt(tick));
      log.write('warn', `skipped the tick of ${time}: ${excuse}`);
    } else await watch.fire({ time }, () => notesAt(tick));
    last = tick;
  }
}
