import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatNamed } from '../../src/formats/formats.ts';
import { defaultLimits } from '../../src/values/limits.ts';
import { endless, read, records, write } from './reading.ts';

test('attributes and children become fields, without prefixes unless those tell them apart', async () => {
  const file = `<r xmlns:g="g"><g:item id="1" g:name="x" xmlns="d">
    <name>A &amp; <![CDATA[<B>]]></name><price unit="EUR">4</price><tag>a</tag><tag>b</tag>
    <link>l</link><g:link>m</g:link><g:empty/><none xsi:nil="true"/></g:item></r>`;
  expect(await records('xml', file, {}, { sizes: [1] })).toEqual([
    {
      id: '1',
      '@name': 'x',
      name: 'A & <B>',
      price: { unit: 'EUR', value: '4' },
      tag: ['a', 'b'],
      link: 'l',
      'g:link': 'm',
      empty: '',
      none: null,
    },
  ]);
});

test('`records` is a path, with or without the root', async () => {
  const file = '<a:doc><head>x</head><list><i n="1"/></list><list><i n="2"/><other/></list></a:doc>';
  for (const path of ['doc.list.i', 'list.i', '/a:doc/list/i']) {
    expect(await records('xml', file, { records: path })).toEqual([{ n: '1' }, { n: '2' }]);
  }
  expect(await records('xml', file, { records: 'doc' })).toHaveLength(1);
  expect(await records('xml', '<doc><list/></doc>', { records: 'list.i' })).toEqual([]);
  await expect(read('xml', file, { records: 'i' })).rejects.toThrow(
    'no element at "i"; the document has doc.list, doc.list.i',
  );
  await expect(read('xml', file)).rejects.toThrow('set `records`');
});

test('`columns` types the text of elements and attributes, and a bad record is rejected with its line', async () => {
  const file = '<r>\n<i n="1"><p unit="EUR"> 4.5 </p></i>\n<i n="x"/>\n<i/></r>';
  const { rows, rejected, places } = await read('xml', file, { columns: { n: 'integer', p: 'number' } });
  expect(rows).toEqual([
    { n: 1, p: 4.5 },
    { n: null, p: null },
  ]);
  expect(places).toEqual(['line 2', 'line 4']);
  expect(rejected).toEqual([{ row: { n: 'x' }, message: 'line 3: n "x" is not a whole number' }]);
});

test('the declared encoding, or a byte order mark, is obeyed', async () => {
  const file = (encoding) => `<?xml version="1.0" encoding="${encoding}"?><r><i>Süd</i></r>`;
  const wide = Buffer.from(`\uFEFF${file('UTF-16')}`, 'utf16le');
  for (const bytes of [Buffer.from(file('ISO-8859-1'), 'latin1'), wide, Buffer.from(wide).swap16(), file('utf-16')]) {
    expect(await records('xml', bytes, {}, { sizes: [3] })).toEqual([{ value: 'Süd' }]);
  }
  await expect(read('xml', file('klingon'))).rejects.toThrow('`encoding`');
});

test('no entity is fetched or expanded', async () => {
  for (const entity of ['SYSTEM "beside.txt"', '"aaaa"']) {
    await expect(read('xml', `<!DOCTYPE r [<!ENTITY e ${entity}>]><r><i>&e;</i></r>`)).rejects.toThrow(
      'never expanded',
    );
  }
  await expect(read('xml', '<r><i>&constructor;</i></r>')).rejects.toThrow('undefined entity');
  expect(await records('xml', '<!DOCTYPE r SYSTEM "r.dtd"><r><i a="1"/></r>')).toEqual([{ a: '1' }]);
});

test('a document that is cut short, too deep or endless is refused', async () => {
  await expect(read('xml', '<r>\n<i>')).rejects.toThrow('not valid XML at line 2');
  await expect(read('xml', '<a>'.repeat(300))).rejects.toThrow('limits.nesting');
  for (const [start, repeated] of [
    ['<r><i>', '<a/>'],
    ['<r><!--', 'xxxx'],
  ]) {
    const source = endless(start, repeated);
    const batches = formatNamed('xml').read(source, {}, { ...defaultLimits, record: 100_000 });
    await expect(batches[Symbol.asyncIterator]().next()).rejects.toThrow('limits.record');
    expect(source.closed).toBe(true);
  }
});

test('it reads no further than it is asked', async () => {
  const source = endless('<r>', '<i a="1"/>');
  for await (const _ of formatNamed('xml').read(source, {}, defaultLimits)) break;
  expect(source).toMatchObject({ taken: 1, closed: true });
});

test('`records` names the written elements, and `@` makes an attribute', () => {
  const text = write('xml', [[{ '@id': 'a"', 'Unit Price': 4, tag: ['a', 'b'] }]], { records: 'shop.items.item' });
  expect(text).toContain(
    '<items>\n<item id="a&quot;"><Unit_x0020_Price>4</Unit_x0020_Price><tag>a</tag><tag>b</tag></item>\n</items></shop>',
  );
  expect(() => write('xml', [[{ a: '\x01' }]])).toThrow('a has the character U+0001');
});

test('what is written is read back', async () => {
  const text = fc.string({ unit: fc.constantFrom('a', ' ', '\r', '\n', '😀', '<', '&', ']]>', '"') });
  const name = fc.string({ unit: fc.constantFrom('a', '1', ' ', ':', 'é', '😀', '_x0041', '_', '<'), minLength: 1 });
  const row = (value) => fc.dictionary(name, value, { minKeys: 1, maxKeys: 4, noNullPrototype: true });
  const value = fc.oneof(text, fc.constant(null), fc.array(text, { minLength: 2 }), row(text));
  await fc.assert(
    fc.asyncProperty(fc.array(row(value)), async (rows) => {
      expect(await records('xml', write('xml', [rows]))).toEqual(rows);
    }),
    { seed: 1, numRuns: 100 },
  );
});
