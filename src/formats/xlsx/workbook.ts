import { posix } from 'node:path';
import { invalid } from '../../values/data-error.ts';
import type { Limits } from '../../values/limits.ts';
import { formatSize } from '../../values/units.ts';
import { choose } from '../choose.ts';
import { type Attributes, localName, scanXml, type Visitor } from '../xml/scan.ts';
import type { Archive } from '../zip.ts';
import { RichText } from './rich-text.ts';
import { kindOfBuiltIn, kindOfFormat, type TimeKind } from './serial-dates.ts';

export interface CellStyle {
  kind: TimeKind | undefined;
  /** The digits that a format such as `00000` fills up to. */
  digits: number;
}

/** One sheet, and all that its cells refer to. */
export interface Sheet {
  name: string;
  /** Whether the workbook has others. */
  isOneOfSeveral: boolean;
  bytes: AsyncIterable<Uint8Array>;
  strings: string[];
  styles: CellStyle[];
  is1904: boolean;
  /** The attributes of each range that is formatted as a table. */
  tables: Attributes[];
}

/** About what a held string or element costs beside its text. */
const OVERHEAD = 16;

export async function openSheet(archive: Archive, wanted: string | number | undefined, limits: Limits): Promise<Sheet> {
  const parts = new Parts(archive, limits);
  const book = (await parts.links('')).find(({ type }) => type === 'officeDocument')?.path;
  if (!book?.endsWith('.xml')) throw invalid('not a valid XLSX file: it holds no workbook; save it as .xlsx');
  const links = await parts.links(book);
  const pathOf = (wantedType: string) => links.find(({ type }) => type === wantedType)?.path;
  const [listed = [], settings = []] = await parts.find(book, 'sheets/sheet', 'workbook/workbookPr');
  const sheets = listed.flatMap((sheet) => {
    const id = Object.entries(sheet).find(([name]) => localName(name) === 'id')?.[1];
    const link = links.find((link) => link.id === id && link.type === 'worksheet');
    return link ? { name: sheet.name ?? '', path: link.path, isHidden: /hidden/i.test(sheet.state ?? '') } : [];
  });
  const { name, path } =
    (wanted === undefined && sheets.find(({ isHidden }) => !isHidden)) || choose('sheet', sheets, wanted ?? 1);

  const tables: Attributes[] = [];
  for (const link of await parts.links(path)) {
    if (link.type === 'table') tables.push(...(await parts.find(link.path, '/table')).flat());
  }
  return {
    name,
    isOneOfSeveral: sheets.length > 1,
    bytes: parts.bytes(path),
    strings: await readStrings(parts, pathOf('sharedStrings')),
    styles: await readStyles(parts, pathOf('styles')),
    is1904: /^(?:1|true)$/.test(settings[0]?.date1904 ?? ''),
    tables,
  };
}

async function readStyles(parts: Parts, path: string | undefined): Promise<CellStyle[]> {
  const [formats = [], styles = []] = path ? await parts.find(path, 'numFmts/numFmt', 'cellXfs/xf') : [];
  const codes = new Map(formats.map(({ numFmtId, formatCode }) => [numFmtId, formatCode]));
  return styles.map(({ numFmtId }) => {
    const code = codes.get(numFmtId);
    if (code === undefined) return { kind: kindOfBuiltIn(Number(numFmtId)), digits: 0 };
    return { kind: kindOfFormat(code), digits: /^0{1,30}$/.test(code) ? code.length : 0 };
  });
}

async function readStrings(parts: Parts, path: string | undefined): Promise<string[]> {
  const strings: string[] = [];
  if (path === undefined) return strings;
  const rich = new RichText();
  await parts.visit(path, {
    open: (name) => rich.open(localName(name)),
    text(text) {
      parts.hold(text.length);
      rich.add(text);
    },
    close(name) {
      rich.close(localName(name));
      if (localName(name) !== 'si') return;
      parts.hold(OVERHEAD);
      strings.push(rich.take());
    },
  });
  return strings;
}

/** The XML files of a workbook. What is kept of them counts as one record. */
class Parts {
  readonly #archive: Archive;
  readonly #limits: Limits;
  #held = 0;

  constructor(archive: Archive, limits: Limits) {
    this.#archive = archive;
    this.#limits = limits;
  }

  bytes(path: string): AsyncIterable<Uint8Array> {
    const bytes = this.#archive.read(path);
    if (!bytes) throw invalid(`not a valid XLSX file: ${path} is missing`);
    return bytes;
  }

  hold(size: number): void {
    this.#held += size;
    if (this.#held <= this.#limits.record) return;
    throw invalid(`its shared texts and styles take more than ${formatSize(this.#limits.record)} (limits.record)`);
  }

  async visit(path: string, visitor: Visitor): Promise<void> {
    for await (const _ of scanXml(this.bytes(path), visitor, this.#limits));
  }

  /** For each `parent/child`, the attributes of those elements. */
  async find(path: string, ...wanted: string[]): Promise<Attributes[][]> {
    const found = wanted.map((): Attributes[] => []);
    const open: string[] = [];
    await this.visit(path, {
      open: (name, attributes) => {
        const list = found[wanted.indexOf(`${open.at(-1) ?? ''}/${localName(name)}`)];
        if (list?.push(attributes)) this.hold(OVERHEAD ** 2 + Object.values(attributes).join().length);
        open.push(localName(name));
      },
      close: () => open.pop(),
    });
    return found;
  }

  /** The parts that a part refers to. The package itself is ''. */
  async links(path: string) {
    const { dir, base } = posix.parse(path);
    const file = posix.join(dir, '_rels', `${base}.rels`);
    const [links = []] = this.#archive.read(file) ? await this.find(file, 'Relationships/Relationship') : [];
    return links.map(({ Id, Type = '', Target = '' }) => ({
      id: Id,
      type: posix.basename(Type),
      path: posix.resolve('/', dir, Target).slice(1),
    }));
  }
}
