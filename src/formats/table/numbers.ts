import { parseNumber } from '../../values/number.ts';
import type { Choice, Notation } from './notation.ts';

const COMMA = 44;
const MINUS = 45;
const POINT = 46;
const ZERO = 48;

const marks = { option: 'decimal', conventions: ['.', ','], mayDiffer: hasMark } as const satisfies Partial<Choice>;

/** `commaIsUsual` says that the table comes from where decimal commas are the rule, so `1.234` may be thousands. */
export function numberNotation(commaIsUsual: boolean): Notation {
  const presume: Choice['presume'] = (text, elsewhere) =>
    elsewhere ?? (text.includes('.') && !commaIsUsual ? '.' : undefined);
  return { expected: 'a number', read: readNumber, choice: { ...marks, presume } };
}

export function integerNotation(commaIsUsual: boolean): Notation {
  const presume: Choice['presume'] = (text, elsewhere) => {
    const wholeEitherWay = /[.,]000/.test(text);
    if (text.includes(',')) return wholeEitherWay ? (elsewhere ?? '.') : '.';
    return elsewhere ?? (commaIsUsual || !wholeEitherWay ? ',' : undefined);
  };
  return {
    expected: 'a whole number',
    read: readNumber,
    allows: (value, text) =>
      typeof value === 'bigint' || (Number.isSafeInteger(value) && (text.length < 7 || !hasLostDigits(text))),
    advice: (text) => (hasLostDigits(text) ? 'it may have lost digits, so save the column as text' : undefined),
    choice: { ...marks, presume },
  };
}

/** 1.23457E+11 is what a spreadsheet makes of a long id. 1.4E+01 spells out every digit. */
function hasLostDigits(text: string): boolean {
  const [, part, power] = /[.,](\d+)e\+?(\d+)/i.exec(text) ?? [];
  return part !== undefined && part.length < Number(power);
}

function hasMark(text: string): boolean {
  for (let i = 0; i < text.length; i++) if (text.charCodeAt(i) === COMMA || text.charCodeAt(i) === POINT) return true;
  return false;
}

function readNumber(text: string, decimal: string): number | bigint | undefined {
  return readShort(text, decimal.charCodeAt(0)) ?? readFormatted(text, decimal);
}

/** Most cells are a few digits, perhaps with a mark. Up to 15 of them are exact, and so one division rounds rightly. */
function readShort(text: string, decimal: number): number | undefined {
  if (text.length > 15) return undefined;
  const start = text.charCodeAt(0) === MINUS ? 1 : 0;
  let digits = 0;
  let scale = 0;
  for (let i = start; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code >= ZERO && code <= ZERO + 9) {
      digits = digits * 10 + code - ZERO;
      scale *= 10;
    } else if (code === decimal && scale === 0) scale = 1;
    else return undefined;
  }
  if (text.length === start || scale === 1) return undefined;
  const size = scale === 0 ? digits : digits / scale;
  return start === 0 ? size : 0 - size;
}

/** Groups are of three digits, or of two above the thousands, as in India. */
function grammar(decimal: string, grouping: string): RegExp {
  const grouped = `[1-9]\\d{0,2}(?<mark>[${grouping}'’\\s])(?:(?:\\d{3}\\k<mark>)*|(?<!\\d{3}.)(?:\\d\\d,)+)\\d{3}`;
  return new RegExp(`^(?<whole>[-+]?(?:\\d*|${grouped}))(?:[${decimal}](?<part>\\d*))?(?<power>e[-+]?\\d+)?$`, 'i');
}

const withPoint = grammar('.', ',');
const withComma = grammar(',', '.');

/** Longer than any number below 1e308 with its thousands marked. */
const LONGEST = 1000;

function readFormatted(text: string, decimal: string): number | bigint | undefined {
  if (text.length > LONGEST) return undefined;
  const bare = text
    .replace(/^([-+−(]?)\p{Sc}\s?|\s?\p{Sc}(\)?)$/u, '$1$2')
    .replace(/^\((.*)\)$|^(.*)-$|^−(.*)$/, '-$1$2$3');
  const { whole, part, power = '' } = (decimal === '.' ? withPoint : withComma).exec(bare)?.groups ?? {};
  if (whole === undefined) return undefined;
  return parseNumber(`${whole.replace(/[^-\d]/g, '')}${part ? `.${part}` : ''}${power}`);
}
