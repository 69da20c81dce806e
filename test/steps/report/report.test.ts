import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { problemsOf, runWorkspace } from '../../harness.ts';

const path = 'data/report.html';
const geometry = { type: 'Point', coordinates: [174.8, -41.3] };
const figures = [
  { table: null },
  { bar: { x: 'name', y: 'n' } },
  { line: { x: 'name', y: 'n' } },
  { map: { label: 'name', color: 'name' } },
];

async function report(content, input, { title = 'Test', before = [], after = [] } = {}) {
  const steps = [...before, { report: { path, title, content } }, ...after];
  const { project, error, result } = await runWorkspace(JSON.stringify({ steps }), { input });
  return { error, result, page: existsSync(project.path(path)) ? project.read(path) : undefined };
}

test("guarantee 9: users' text stays text everywhere, and the page has no script and makes no request", async () => {
  const name = '</title></svg><script src="//a.test/x">\'';
  const content = [
    { heading: '${{ row.name }}' },
    { text: '${{ row.name }}' },
    { bar: { title: name, x: 'name', y: { n: name } } },
    ...figures,
  ];
  const { page } = await report(content, [{ name, n: 1, [name]: name, geometry }], { title: '${{ row.name }}' });
  expect(page).toContain('&#60;script src=&#34;');
  expect(page).not.toMatch(/<script|src="|url\(|href="(?!data:)/);
});

test('each block shows the records of its own from, and the input passes on', async () => {
  const before = [{ id: 'big', filter: 'row.n > 1' }];
  const listed = (label, from) => ({
    from,
    text: `${label} \${{ rows.map(r => r.n).join('+') }} in \${{ job.workspace }}`,
  });
  const content = [
    listed('own'),
    listed('small', 'big.failed'),
    listed('again', 'big.failed'),
    listed('all', ['big.failed', 'big']),
  ];
  const { page, result } = await report(content, [{ n: 1 }, { n: 2 }, { n: 3 }], { before });
  expect(page).toMatch(/own 2\+3 in main.*small 1 .*again 1 .*all \d\+\d\+\d /s);
  expect(result).toEqual([{ n: 2 }, { n: 3 }]);
});

test('with no records, each figure says so', async () => {
  expect((await report(figures, [])).page.match(/No records/g)).toHaveLength(4);
});

test('a huge input makes a small page that says what it left out', async () => {
  const input = Array.from({ length: 12_000 }, (_, n) => ({ name: n, n: n === 7777 ? 900 : n % 7, geometry }));
  const { page } = await report(figures.slice(0, 3), input);
  expect(page).toMatch(/first 1,000 of 12,000.*first 50 of 12,000.*12,000 records, drawn as/s);
  expect(page.length).toBeLessThan(200_000);
});

test('a line of more records than it may hold is refused with the fix', async () => {
  const before = [{ clone: { count: 250_001, as: 'n' } }];
  const { error } = await report([{ line: { x: 'n', y: 'n' } }], [{}], { before });
  expect(error).toContain('block 1: a line takes at most 250,000 records; "aggregate" or "sample" them first');
});

test('one value, equal values and missing values draw without a hole in the numbers', async () => {
  for (const values of [[0], [-3], [5, 5], [null], [1, null, '2']]) {
    const { page } = await report(
      figures,
      values.map((n) => ({ name: '2027-01-01', n, geometry: n ? geometry : null })),
    );
    expect(page).not.toMatch(/NaN|Infinity|undefined/);
  }
});

test('a field that is misspelt, or is no number, names its block', async () => {
  const input = () => [{ name: 'a', total: 'many' }];
  expect((await report([{ text: 'a' }, { bar: { x: 'name', y: 'totl' } }], input())).error).toContain(
    'block 2: no record has the field "totl"; did you mean "total"',
  );
  expect((await report([{ line: { x: 'name', y: 'total' } }], input())).error).toContain('block 1: total is text');
});

test('a run that fails writes no page', async () => {
  const { page, error } = await report([{ table: {} }], [{ n: 1 }], { after: [{ sort: ['n'] }, { fail: 'no' }] });
  expect([page, error]).toEqual([undefined, expect.stringContaining('no')]);
});

test('check finds an unknown source, and two things in one block', () => {
  const steps = [
    {
      report: {
        path,
        content: [
          { from: 'nowhere', table: {} },
          { text: 'a', table: {} },
        ],
      },
    },
  ];
  expect(problemsOf({ 'workspaces/a/b.yaml': JSON.stringify({ steps }) }).join()).toMatch(
    /unknown step "nowhere".*shows one thing/,
  );
});
