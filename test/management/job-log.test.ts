import { expect, test } from 'vitest';
import { readJobLog } from '../../src/management/operations/history.ts';
import { add, ending, opened } from '../store/fixtures.ts';

test.each(['job', 'jobLog'])(
  'a follower gets the last line with the end, if it comes just before the read of %s',
  async (read) => {
    const store = await opened();
    const id = await add(store);
    const log = [{ time: 1, level: 'warn', message: 'the job was cancelled' }];
    const late = (...args) =>
      store.commit({ end: ending(id, { status: 'cancelled', log }) }).then(() => store[read](...args));
    const context = { user: { name: 'olga', roles: ['operator'] }, store: { ...store, [read]: late } };
    const page = await readJobLog(context, id, { offset: 0, limit: 9 }, new AbortController().signal);
    expect(page).toEqual({ items: log, totalCount: 1, status: 'cancelled', complete: true });
  },
);
