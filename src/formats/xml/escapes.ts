const entities: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
const entityOf = (character: string) => entities[character] ?? `&#${character.charCodeAt(0)};`;

/** What XML 1.0 cannot hold, even as a reference. */
export const forbidden = /[^\t\n\r -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/u;

export const declaration = '<?xml version="1.0" encoding="UTF-8"?>\n';

/** A parser would turn a bare carriage return into a line feed. */
export function escapeText(text: string): string {
  return text.replace(/[&<>\r]/g, entityOf);
}

export function escapeAttribute(text: string): string {
  return text.replace(/[&<>"\t\n\r]/g, entityOf);
}

/** Spells each character that `unfit` (a global pattern) matches as `_x0020_`, as Office and SQL/XML do. */
export function toHexEscapes(text: string, unfit: RegExp): string {
  const hex = (unit: string) => `_x${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`;
  // The closing underscore of a lookalike may yet come from an escape.
  return text.replace(/_(?=x[\dA-Fa-f]{4})/g, hex).replace(unfit, (found) => found.split('').map(hex).join(''));
}

export function fromHexEscapes(text: string): string {
  if (!text.includes('_x')) return text;
  return text.replace(/_x([\dA-Fa-f]{4})_/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
}
