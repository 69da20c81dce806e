import { expect, test } from 'vitest';
import { runWith, webService } from '../../connections/servers.ts';

const all = Array.from({ length: 7 }, (_, id) => ({ id }));
/** The service never gives more than three. */
const from = (start) => all.slice(Number(start), Number(start) + 3);

async function page(answer, step, { after = [], ...options } = {}) {
  const { url, requests } = await webService(answer);
  const outcome = await runWith(
    {},
    [{ http: { url: `${url}/items?kind=a`, records: 'items', ...step } }, ...after],
    options,
  );
  return { ...outcome, requests, asked: requests.map((request) => request.url.replace('/items?kind=a', '')) };
}

test('guarantee 17: an offset advances by the records received, up to the total', async () => {
  const paginate = { offset: 'offset', limit: 'limit', size: 100, total: 'totalCount' };
  const { result, asked } = await page(({ query }) => ({ items: from(query.offset), totalCount: 7 }), { paginate });
  expect(result).toEqual(all);
  expect(asked).toEqual([0, 3, 6].map((offset) => `&limit=100&offset=${offset}`));
});

test('page numbers go on until a page is empty', async () => {
  const { result, asked } = await page(({ query }) => ({ items: from(3 * (query.p - 1)) }), {
    paginate: { page: 'p' },
    into: 'all',
  });
  expect(result).toEqual([{ all }]);
  expect(asked).toEqual(['&p=1', '&p=2', '&p=3', '&p=4']);
});

test('a cursor is followed, also past an empty page', async () => {
  const pages = {
    start: { items: from(0), meta: { next: 'a&b' } },
    'a&b': { items: [], meta: { next: 'c' } },
    c: { items: from(3), meta: {} },
  };
  const { result } = await page(({ query }) => pages[query.after ?? 'start'], {
    paginate: { cursor: 'after', next: 'meta.next' },
  });
  expect(result).toEqual(all.slice(0, 6));
});

test.each(['link', { link: true, next: 'next' }])('links are followed: %j', async (paginate) => {
  const answer = ({ query: { at = 0 } }, response) => {
    const next = at < 6 ? `?at=${Number(at) + 3}` : null;
    response.setHeader('link', `<?at=0>; rel="first"; title="a, b"${next ? `, <${next}>; rel="next"` : ''}`);
    return { items: from(at), next };
  };
  expect((await page(answer, { paginate })).result).toEqual(all);
});

test('guarantee 8: a page link does not lead to another host', async () => {
  const other = await webService(() => ({ items: [] }));
  const { failure } = await page(() => ({ items: from(0), next: other.url }), {
    paginate: { link: true, next: 'next' },
  });
  expect(failure.code).toBe('forbidden');
  expect(other.requests).toEqual([]);
});

test('no page is asked for that nobody wants', async () => {
  const { asked } = await page(
    ({ query }) => ({ items: from(query.o) }),
    { paginate: { offset: 'o' } },
    { after: [{ limit: 4 }] },
  );
  expect(asked).toHaveLength(2);
});

test('each page of a POST has a key of its own', async () => {
  const { requests } = await page(({ query }) => ({ items: from(query.o) }), {
    paginate: { offset: 'o' },
    body: {},
    idempotencyKey: true,
  });
  expect(new Set(requests.map(({ headers }) => headers['idempotency-key'])).size).toBe(4);
});

test('guarantee 16: a fallback does not make some of the pages look like all', async () => {
  const { failure } = await page(({ query }) => (query.o === '0' ? { items: from(0) } : 503), {
    paginate: { offset: 'o' },
    fallback: [],
  });
  expect(failure.code).toBe('unavailable');
});

test.each([
  [() => ({ items: from(0) }), { paginate: { offset: 'o' } }, 'ignores "o"'],
  [() => ({ items: [], next: 'x' }), { paginate: { cursor: 'c', next: 'next' } }, 'leads back'],
  [(_, __, count) => ({ items: [{ count }] }), { paginate: { page: 'p' } }, 'limits.pages'],
  [() => ({ items: from(0) }), { paginate: { offset: 'o', total: 'count' } }, 'no number at "count"'],
  [() => ({ items: from(0) }), { paginate: { offset: 'o' }, records: undefined }, 'set "records"'],
])('paging that cannot end well says why (%#)', async (answer, step, message) => {
  expect((await page(answer, step, { limits: { pages: 5 } })).error).toContain(message);
});
