import { TextDecoder } from 'node:util';
import { invalid } from '../../values/data-error.ts';

export type Decode = (bytes: Buffer, from: number, to: number) => string;

/** Windows code pages by the language byte of a `.dbf`, which older files have in place of a `.cpg`. */
const languages = new Map([
  [0x03, '1252'],
  [0x13, '932'],
  [0x4d, '936'],
  [0x4e, '949'],
  [0x4f, '950'],
  [0x57, '1252'],
  [0x58, '1252'],
  [0x59, '1252'],
  [0x65, '866'],
  [0x7c, '874'],
  [0xc8, '1250'],
  [0xc9, '1251'],
  [0xca, '1254'],
  [0xcb, '1253'],
  [0xcc, '1257'],
]);

const labels = new Map([
  ['65001', 'utf-8'],
  ['866', 'ibm866'],
  ['932', 'shift_jis'],
  ['936', 'gbk'],
  ['949', 'euc-kr'],
  ['950', 'big5'],
]);

/** `named` is an encoding's label, or a code page as a `.cpg` spells it: `1252`, `ANSI 1251`, `88591`. */
export function decoderFor(named: string | undefined, language: number): Decode {
  const given = named?.trim() || languages.get(language) || 'utf-8';
  const page = /^(?:ansi|oem|cp)? ?(\d[-\d]*)$/i.exec(given)?.[1];
  const label = page
    ? (labels.get(page) ?? page.replace(/^(8859)-?|^/, (_, iso) => (iso ? 'iso-8859-' : 'windows-')))
    : given;

  return (bytes, from, to) => {
    let at = from;
    while (at < to && (bytes[at] ?? 0) < 128) at++;
    if (at === to) return bytes.toString('latin1', from, to);
    try {
      // As a stream, since a field's width may cut its last character in half.
      return new TextDecoder(label, { fatal: true }).decode(bytes.subarray(from, to), { stream: true });
    } catch {
      throw invalid(
        `the .dbf cannot be read as ${label} text; set \`encoding\` to that of the file, such as windows-1252`,
      );
    }
  };
}
