import fc from 'fast-check';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { formatNamed } from '../../src/formats/formats.ts';
import { read, records, writeBytes } from './reading.ts';

const links = (targets) =>
  `<Relationships>${targets.map(([type, to], i) => `<Relationship Id="r${i}" Type="x/${type}" Target="${to}"/>`).join('')}</Relationships>`;

/** Text is an inline string, unless it is a cell's own XML. */
function cell(value) {
  if (value === null) return '<c/>';
  if (typeof value === 'number') return `<c><v>${value}</v></c>`;
  return value.startsWith('<c') ? value : `<c t="inlineStr"><is><t>${value}</t></is></c>`;
}

/** Styles 1 to 5 are a date, a time with its date, a duration, a number of days and a postal code. */
function workbook(sheets, { strings = '', settings = '', table = undefined } = {}) {
  const names = Object.keys(sheets);
  const codes = ['[$-407]dd\\.mm\\.yyyy\\ hh:mm', '[h]:mm', '[Red]0&quot; days&quot;', '00000'];
  const files = {
    '_rels/.rels': links([['officeDocument', 'xl/workbook.xml']]),
    'xl/workbook.xml': `<x:workbook>${settings}<x:sheets>${names.map((name, i) => `<x:sheet name="${name}" r:id="r${i}" state="${name === 'secret' ? 'hidden' : 'visible'}"/>`).join('')}</x:sheets></x:workbook>`,
    'xl/_rels/workbook.xml.rels': links([
      ...names.map((_, i) => ['worksheet', `/xl/s${i}.xml`]),
      ['sharedStrings', 'strings.xml'],
      ['styles', 'styles.xml'],
    ]),
    'xl/strings.xml': `<sst>${strings}</sst>`,
    'xl/styles.xml': `<styleSheet><numFmts>${codes.map((code, i) => `<numFmt numFmtId="${164 + i}" formatCode="${code}"/>`).join('')}</numFmts><cellXfs>${[0, 14, 164, 165, 166, 167].map((id) => `<xf numFmtId="${id}"/>`).join('')}</cellXfs></styleSheet>`,
    ...(table && { 'xl/_rels/s0.xml.rels': links([['table', 't.xml']]), 'xl/t.xml': `<table ${table}/>` }),
  };
  for (const [i, name] of names.entries()) {
    const rows = sheets[name].map((row) => `<row>${row.map(cell).join('')}</row>`);
    files[`xl/s${i}.xml`] = `<worksheet><sheetData>${rows.join('')}</sheetData></worksheet>`;
  }
  return zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, strToU8(text)])));
}

const styled = (style, value) => `<c s="${style}"><v>${value}</v></c>`;

async function column(cells, options = {}, book = {}) {
  const rows = await records('xlsx', workbook({ a: [['v', 'n'], ...cells.map((one) => [one, 1])] }, book), options);
  return rows.map(({ v }) => v);
}

test('cells keep their own types, and formulas give their saved results', async () => {
  const strings = '<si><r><t>東</t></r><r><t>京_x000D_</t></r><rPh><t>とうきょう</t></rPh></si>';
  const cells = [
    '<c t="s"><v>0</v></c>',
    '007',
    1.5,
    null,
    '<c t="b"><v>0</v></c>',
    '<c><f>1+1</f><v>2</v></c>',
    '<c t="str"><f>A1</f><v>v</v></c>',
    '<c t="e"><f>1/0</f><v>#DIV/0!</v></c>',
  ];
  expect(await column(cells, {}, { strings })).toEqual(['東京\r', '007', 1.5, null, false, 2, 'v', '#DIV/0!']);
});

test('a number format makes a date or a time, in either date system', async () => {
  const cells = [
    styled(1, 46418),
    styled(1, 59),
    styled(1, 61),
    styled(2, 46418.354166666664),
    styled(3, 1.5),
    styled(4, 3),
  ];
  expect(await column(cells)).toEqual([
    '2027-01-31',
    '1900-02-28',
    '1900-03-01',
    '2027-01-31T08:30:00.000Z',
    '36:00:00',
    3,
  ]);
  expect(await column([styled(1, 0)], {}, { settings: '<workbookPr date1904="1"/>' })).toEqual(['1904-01-01']);
});

test('`columns` converts cells, and a decimal comma in text does not touch true numbers', async () => {
  expect(await column([1.234, '1.234,5', '1,234'], { columns: { v: 'number' } })).toEqual([1.234, 1234.5, 1.234]);
  expect(await column([12, styled(5, 1234)], { columns: { v: 'string' } })).toEqual(['12', '01234']);
  expect(await column([styled(2, 46418), '31.01.2027'], { columns: { v: 'date' } })).toEqual([
    '2027-01-31',
    '2027-01-31',
  ]);
});

test('an error in a typed cell, or a formula that never ran, rejects its row', async () => {
  const file = workbook({
    a: [
      ['a', 'b'],
      [1, '<c t="e"><v>#N/A</v></c>'],
      [2, '<c><f>A3</f><v/></c>'],
      [3, 4],
    ],
  });
  const { rows, rejected } = await read('xlsx', file, { columns: { b: 'number' } });
  expect(rows).toEqual([{ a: 3, b: 4 }]);
  expect(rejected.map(({ message }) => message)).toEqual([
    'line 2: b "#N/A" is not a number',
    expect.stringContaining('cell B3 has a formula with no saved result'),
  ]);
});

test('titles, margins and notes around the table are skipped', async () => {
  const rows = [
    [],
    [null, 'Stock'],
    [],
    [null, 'item', 'count', 'note'],
    [null, 'a', 1],
    [null, 'b', 2, 'x'],
    [],
    [null, 'Source: our own count'],
  ];
  expect(await records('xlsx', workbook({ a: rows }))).toEqual([
    { item: 'a', count: 1, note: null },
    { item: 'b', count: 2, note: 'x' },
  ]);
});

test.each([[['Total', 3]], [['Counted on the last day']]])(
  '%j directly below the data is no record',
  async (footer) => {
    const file = workbook({ a: [['item', 'count'], ['a', 1], ['b', 2], footer] });
    const { rows, rejected } = await read('xlsx', file);
    expect([rows.length, rejected[0].message]).toEqual([2, expect.stringContaining('`footer: skip`')]);
    expect(await records('xlsx', file, { footer: 'skip' })).toEqual(rows);
  },
);

test('a range formatted as a table gives the header, loses its totals and keeps appended records', async () => {
  const rows = [['made', 'by us'], ['item', 'count'], ['a', 1], ['Total', 1], ['b', 2], ['thanks']];
  const file = workbook({ a: rows }, { table: 'ref="A2:B4" totalsRowCount="1"' });
  expect(await records('xlsx', file)).toEqual([
    { item: 'a', count: 1 },
    { item: 'b', count: 2 },
  ]);
});

test('`sheet` is a name or a number, and by default the first that is not hidden', async () => {
  const file = workbook({ secret: [['n'], [1]], Jan: [['n'], [2]], 2027: [] });
  const first = async (sheet) => (await records('xlsx', file, { sheet }))[0]?.n;
  expect(await Promise.all(['jan', 2, 2027].map(first))).toEqual([2, 1, undefined]);
  expect(await records('xlsx', workbook({ secret: [['n'], [1]], Jan: [['n'], [2]] }))).toEqual([{ n: 2 }]);
  const cover = read('xlsx', workbook({ Cover: [['Report']], Jan: [['n'], [2]] }), { columns: { n: 'number' } });
  await expect(cover).rejects.toThrow('(in the sheet "Cover"; `sheet` picks another)');
  await expect(first('Feb')).rejects.toThrow('it has no sheet "Feb"; set `sheet` to one of "2027", "secret", "Jan"');
});

test('a file that is no workbook, or too large a one, is refused with the reason', async () => {
  await expect(read('xlsx', 'a,b\n1,2\n')).rejects.toThrow('not a valid XLSX file');
  await expect(read('xlsx', Buffer.from('d0cf11e0a1b1', 'hex'))).rejects.toThrow('save it as a plain .xlsx');
  const file = workbook({ a: [] }, { strings: '<si><t>x</t></si>'.repeat(10_000) });
  await expect(read('xlsx', file, {}, { limits: { decompressed: 100_000 } })).rejects.toThrow('limits.decompressed');
  await expect(read('xlsx', file, {}, { limits: { record: 100_000 } })).rejects.toThrow('limits.record');
});

test('written text never becomes a formula, numbers stay numbers and big integers keep their digits', async () => {
  const file = writeBytes('xlsx', [[{ '=a': '=1+1', b: -5, c: 12345678901234567890n, d: '2027-01-31' }]], {
    sheet: 'R&D',
  });
  const sheet = strFromU8(unzipSync(file)['xl/worksheets/sheet1.xml']);
  expect(sheet).not.toContain('<f');
  expect(sheet).toContain('<v>46418</v>');
  expect(await records('xlsx', file, { sheet: 'R&D', columns: { c: 'integer' } })).toEqual([
    { '=a': '=1+1', b: -5, c: 12345678901234567890n, d: '2027-01-31' },
  ]);
  expect(await records('xlsx', writeBytes('xlsx', []))).toEqual([]);
});

test('what a sheet cannot hold is an error', () => {
  const writer = formatNamed('xlsx').writer({ columns: ['a'] });
  expect(() => writer.write([{ a: 'x'.repeat(32_768) }])).toThrow('a has 32768 characters');
  const empty = Array(1024).fill({});
  expect(() => {
    for (let i = 0; i < 1024; i++) writer.write(empty);
  }).toThrow('at most 1,048,575 records');
}, 60_000);

test('what is written is read back', async () => {
  const instant = fc
    .date({ min: new Date('1890-01-01'), max: new Date('9999-01-01'), noInvalidDate: true })
    .map((date) => date.toISOString());
  const unit = fc.constantFrom('a', ' ', '\r', '\n', '\x01', '\ud800', '😀', '<', '&', '_x0041', '_', '=');
  const value = fc.oneof(
    fc.string({ unit, minLength: 1 }),
    fc.integer().map((n) => n / 7 + 0),
    fc.boolean(),
    fc.constant(null),
    instant,
    instant.map((text) => text.slice(0, 10)),
  );
  const table = fc.array(fc.record({ id: fc.nat(), a: value, b: value }, { noNullPrototype: true }));
  await fc.assert(
    fc.asyncProperty(table, async (rows) => {
      expect(await records('xlsx', writeBytes('xlsx', [rows]), { header: 1 })).toEqual(rows);
    }),
    { seed: 1, numRuns: 50 },
  );
  const many = Array.from({ length: 3000 }, (_, id) => ({ id, name: `n${id}` }));
  expect(await records('xlsx', writeBytes('xlsx', [many.slice(0, 10), many.slice(10)]))).toEqual(many);
});
