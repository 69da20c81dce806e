import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { read, records } from './reading.ts';

const body = 'name,city,age\nAna,Rome,31\nBo,New York,4\n';
const people = [
  { name: 'Ana', city: 'Rome', age: '31' },
  { name: 'Bo', city: 'New York', age: '4' },
];
const columns = { name: 'string', age: 'string' };

const saved = {
  semicolons: body.replaceAll(',', ';'),
  tabs: body.replaceAll(',', '\t'),
  bars: body.replaceAll(',', '|'),
  'a sep line': `sep=^\r\n${body.replaceAll(',', '^')}`,
  'mixed line ends': 'name,city,age\rAna,Rome,31\r\nBo,New York,4',
  'spaces after delimiters': 'name, city, age\nAna, Rome, 31\nBo, "New York", 4\n',
  'empty rows': '\n,,\nname,city,age\n\nAna,Rome,31\n  \n,,,,\nBo,New York,4\n,,\n',
  'an empty last column': body.replaceAll('\n', ',\n'),
  'a spare delimiter after the header': body.replace('\n', ',\n'),
  'a spare delimiter after each record': body.replace(/(\d)\n/g, '$1,\n'),
  'a title': `People\n${body}`,
  'a padded title': `People,,\n,,\n${body}`,
  'a title with a comma': `People, 2027\n\n${body}`,
  'a title with a comma, over semicolons': `People, by age\n${body.replaceAll(',', ';')}`,
  'details of the export': `Exported:,2027-01-31,\nBy:,Cy,\n${body}`,
  comments: `# Made by us, in Rome, today\n#\n${body}`,
  'numbered columns': `Column,,1\n${body}`,
  'notes after an empty row': `${body}\nAges are in years, rounded down\nDraft\n`,
  'padded notes': `${body},,\nAges are in years,,\n`,
  'a source line': `${body}Source: a survey\n`,
};

describe.each(Object.entries(saved))('a table with %s', (_, text) => {
  test('reads as the clean one, with or without `columns`', async () => {
    for (const options of [{}, { columns }]) {
      expect(await records('csv', text, options)).toEqual(people);
      expect(await records('csv', text, options, { sizes: [1] })).toEqual(people);
    }
  });
});

test('a header matches `columns` whatever its case and spacing, and other columns stay', async () => {
  const rows = await records('csv', ' UNIT PRICE ,Zip Code\n2,01234', { columns: { unitPrice: 'number' } });
  expect(rows).toEqual([{ unitPrice: 2, 'Zip Code': '01234' }]);
});

test('repeated, empty and special names lose nothing', async () => {
  const [row] = await records('csv', 'a,a,,a_2,__proto__,"""}; x"\n1,2,3,4,5,6');
  expect(JSON.stringify(row)).toBe('{"a":"1","a_3":"2","column3":"3","a_2":"4","__proto__":"5","\\"}; x":"6"}');
});

test.each([
  [',a\n0,x', [{ column1: '0', a: 'x' }]],
  ['a,\nx,1', [{ a: 'x', column2: '1' }]],
  ['a,,c\nx,y,z', [{ a: 'x', column2: 'y', c: 'z' }]],
  ['#,a\n1,x', [{ '#': '1', a: 'x' }]],
  ['Sales\nland,2026,2027\nNO,1,2', [{ land: 'NO', 2026: '1', 2027: '2' }]],
  ['a\nx|y\nz\n', [{ a: 'x|y' }, { a: 'z' }]],
  ['a\nz\nx|y\n', [{ a: 'z' }, { a: 'x|y' }]],
  ['# of items,a\n1,x', [{ '# of items': '1', a: 'x' }]],
  ['By:,Cy,\na,b,c\nx,y,z', [{ a: 'x', b: 'y', c: 'z' }]],
  ['Title\na;b\n1;2\n\nA note\nAnd more', [{ a: '1', b: '2' }]],
  ['Ages\n\nage\n1\n2', [{ age: '1' }, { age: '2' }]],
  ['a;b\nx;1,5', [{ a: 'x', b: '1,5' }]],
  ['a,b\n5" pipe,x;y;z', [{ a: '5" pipe', b: 'x;y;z' }]],
  ['a;b\n1;"x,y\nx,y\nx,y"', [{ a: '1', b: 'x,y\nx,y\nx,y' }]],
  ['a,b\n', []],
  ['', []],
])('%j is read as it stands', async (text, rows) => {
  expect(await records('csv', text)).toEqual(rows);
});

test.each([
  ['a,b;c\nx,y;z', {}, /line 1: "a,b;c" could be split .* `delimiter`/],
  ['a,b\nx,y,z\np,q,r', {}, /line 1 .* or line 2 .* `header`/],
  ['Who,,What\nname,city,age\nAna,Rome,31', {}, /line 1 .* or line 2 .* `header`/],
  [body, { columns: { cty: 'string' } }, /line 1: .* no column "cty".* did you mean "city"/],
  ['A b,a_b\n1,2', { columns: { ab: 'string' } }, /"ab" could be "A b" or "a_b"/],
  [body, { header: 9 }, /`header` is line 9/],
  ['a,b\n1,2\n3,"x\n4,y', {}, /line 3: a quote is never closed/],
  [Buffer.from(body, 'utf16le'), {}, /`encoding`/],
  ['a,'.repeat(20_000), {}, /line 1: .* more than 16384 cells/],
])('an unclear table is an error that says what to do (%#)', async (text, options, message) => {
  await expect(read('csv', text, options)).rejects.toThrow(message);
});

test('`header` names the line of the header, or says there is none', async () => {
  const { rows, places } = await read('csv', `"odd;title\r\nx;y\r\n${body}`, { header: 3 }, { sizes: [1] });
  expect([rows, places]).toEqual([people, ['line 4', 'line 5']]);
  expect(await records('csv', '1,x', { header: false, columns: { id: 'integer' } })).toEqual([{ id: 1, column2: 'x' }]);
});

test('a ragged or badly quoted row is rejected with its line and its cells', async () => {
  const { rows, rejected } = await read('csv', 'a,b\n"1\n1",2\n3\n4,5,6\n"7"x,8\n9,0\nlast');
  expect(rows).toHaveLength(2);
  expect(rejected).toEqual([
    { row: { a: '3' }, message: 'line 4: expected 2 cells, but found 1' },
    { row: { a: '4', b: '5', column3: '6' }, message: expect.stringMatching(/^line 5: expected 2 cells/) },
    { row: { a: '"7"x', b: '8' }, message: expect.stringMatching(/^line 6: cell 1 goes on after/) },
    { row: { a: 'last' }, message: 'line 8: expected 2 cells, but found 1' },
  ]);
});

test('a stray delimiter in a single column does not turn the rows above it into titles', async () => {
  const { rows, rejected } = await read('csv', 'name\nAna\nLee, Bo\nCy\nRay, Di');
  expect([rows, rejected.length]).toEqual([[{ name: 'Ana' }, { name: 'Cy' }], 2]);
});

test.each([`${body}Mary Ann Lee,,\n`, `${body}\nCy,,\n`, `${body}\nNote: odd,,\nCy,Oslo,9`])(
  'a record with one field is not taken for a note (%#)',
  async (text) => {
    expect(await records('csv', text)).toHaveLength(text.split('\n').filter(Boolean).length - 1);
  },
);

describe.each(['Total,,35', ',Grand total:,35', 'Total of ages,,35', 'Ages are in years,,', 'Checked by Cy.,,'])(
  'the footer %s',
  (footer) => {
    const text = `${body}${footer}\n\nSource: a survey\n`;

    test('is rejected with the option that settles it', async () => {
      const { rows, rejected } = await read('csv', text, {}, { sizes: [1] });
      expect(rows).toEqual(people);
      expect(rejected[0].message).toMatch(/^line 4: .* `footer: skip`.* `footer: keep`/);
    });

    test('is left out, or kept, as `footer` says', async () => {
      expect(await records('csv', text, { footer: 'skip' })).toEqual(people);
      expect(await records('csv', `${body}${footer}`, { footer: 'keep' })).toHaveLength(3);
    });

    test('is a record if records follow it', async () => {
      expect(await records('csv', `${body}${footer}\nCy,Oslo,9`)).toHaveLength(4);
    });
  },
);

test('`footer: skip` leaves out subtotals, but not names that only start like totals', async () => {
  const text = 'name,n\na,1\nSubtotal,1\nTotal Recall,2\nSummer,3\nTotal,6';
  const rows = await records('csv', text, { footer: 'skip' });
  expect(rows.map(({ name }) => name)).toEqual(['a', 'Total Recall', 'Summer']);
});

test('every row of a clean table is a record, whatever it holds', async () => {
  const cell = fc.constantFrom('', 'x', 'a', 'b', '1', '2027', 'two words', '# x', 'a;b', 'a|b|c', ' y', 'k:');
  const table = fc.integer({ min: 2, max: 4 }).chain((width) => {
    const row = fc.array(cell, { minLength: width, maxLength: width });
    return fc.array(
      row.filter((cells) => cells.filter(Boolean).length > 1),
      { minLength: 1 },
    );
  });
  const keeps = fc.asyncProperty(table, fc.constantFrom({}, { columns: { b: 'string' } }), async (rows, options) => {
    const text = [[...'abcd'].slice(0, rows[0].length), ...rows].join('\n');
    expect((await records('csv', text, options)).map(Object.values)).toEqual(rows);
  });
  await fc.assert(keeps, { seed: 3, numRuns: 1000 });
});

test('the outcome never depends on where chunks split', async () => {
  const piece = fc.constantFrom('a', 'b', '1', '1.234', '2,5', 'Note: x', ',', ';', '"', '\n', '\r\n', '\r', '\na;b\n');
  const same = fc.asyncProperty(
    fc.array(piece, { maxLength: 40 }),
    fc.integer({ min: 1, max: 9 }),
    fc.boolean(),
    async (pieces, size, typed) => {
      const outcome = (sizes) =>
        read('csv', pieces.join(''), typed ? { columns: { b: 'number' } } : {}, { sizes }).then(
          ({ batches, ...rest }) => rest,
          ({ code, message }) => (code === 'invalid' ? message : Promise.reject(new Error(message))),
        );
      expect(await outcome([size])).toEqual(await outcome());
    },
  );
  await fc.assert(same, { seed: 5, numRuns: 1000 });
});
