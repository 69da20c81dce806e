import { escapeAttribute } from '../xml/escapes.ts';

const schemas = 'http://schemas.openxmlformats.org';
const main = `${schemas}/spreadsheetml/2006/main`;
const relationships = `${schemas}/officeDocument/2006/relationships`;

export const sheetPath = 'xl/worksheets/sheet1.xml';

/** The header stays in view, and columns are wide enough for a time, which would otherwise show as `####`. */
export const sheetStart =
  `<worksheet xmlns="${main}"><sheetViews><sheetView workbookViewId="0">` +
  '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>' +
  '<sheetFormatPr defaultColWidth="20" defaultRowHeight="15"/><sheetData>';
export const sheetEnd = '</sheetData></worksheet>';

const cellStyles = {
  plain: 'numFmtId="0" fontId="0"',
  header: 'numFmtId="0" fontId="1" applyFont="1" quotePrefix="1"',
  date: 'numFmtId="164" fontId="0" applyNumberFormat="1"',
  datetime: 'numFmtId="165" fontId="0" applyNumberFormat="1"',
  allDigits: 'numFmtId="1" fontId="0" applyNumberFormat="1"',
  /** Stays text even when someone edits the cell. */
  quoted: 'numFmtId="0" fontId="0" quotePrefix="1"',
};

/** The attribute that gives a cell this style. */
export function styled(name: keyof typeof cellStyles): string {
  return ` s="${Object.keys(cellStyles).indexOf(name)}"`;
}

const counted = (name: string, items: string[]) => `<${name} count="${items.length}">${items.join('')}</${name}>`;
const font = (weight: string) => `<font>${weight}<sz val="11"/><name val="Calibri"/></font>`;

function styles(): string {
  const sections = [
    counted('numFmts', [
      '<numFmt numFmtId="164" formatCode="yyyy\\-mm\\-dd"/>',
      '<numFmt numFmtId="165" formatCode="yyyy\\-mm\\-dd\\ hh:mm:ss"/>',
    ]),
    counted('fonts', [font(''), font('<b/>')]),
    counted(
      'fills',
      ['none', 'gray125'].map((pattern) => `<fill><patternFill patternType="${pattern}"/></fill>`),
    ),
    counted('borders', ['<border><left/><right/><top/><bottom/><diagonal/></border>']),
    counted('cellStyleXfs', ['<xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>']),
    counted(
      'cellXfs',
      Object.values(cellStyles).map((style) => `<xf ${style} fillId="0" borderId="0" xfId="0"/>`),
    ),
    counted('cellStyles', ['<cellStyle name="Normal" xfId="0" builtinId="0"/>']),
  ];
  return `<styleSheet xmlns="${main}">${sections.join('')}</styleSheet>`;
}

function links(targets: Record<string, string>): string {
  const list = Object.entries(targets).map(
    ([type, target], i) => `<Relationship Id="rId${i + 1}" Type="${relationships}/${type}" Target="${target}"/>`,
  );
  return `<Relationships xmlns="${schemas}/package/2006/relationships">${list.join('')}</Relationships>`;
}

/** Every file of a workbook with one sheet, except that sheet. */
export function packageParts(sheet: string): Record<string, string> {
  const part = (path: string, type: string) =>
    `<Override PartName="/${path}" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${type}+xml"/>`;
  return {
    '[Content_Types].xml':
      `<Types xmlns="${schemas}/package/2006/content-types">` +
      '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>' +
      '<Default Extension="xml" ContentType="application/xml"/>' +
      `${part('xl/workbook.xml', 'sheet.main')}${part(sheetPath, 'worksheet')}${part('xl/styles.xml', 'styles')}</Types>`,
    '_rels/.rels': links({ officeDocument: 'xl/workbook.xml' }),
    'xl/workbook.xml':
      `<workbook xmlns="${main}" xmlns:r="${relationships}"><bookViews><workbookView/></bookViews>` +
      `<sheets><sheet name="${escapeAttribute(sheet)}" sheetId="1" r:id="rId1"/></sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': links({ worksheet: 'worksheets/sheet1.xml', styles: 'styles.xml' }),
    'xl/styles.xml': styles(),
  };
}
