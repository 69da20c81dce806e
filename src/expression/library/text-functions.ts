import { createHash, createHmac, randomUUID } from 'node:crypto';
import { canonicalJson } from '../../values/compare.ts';
import { refuse } from '../operations/site.ts';
import { defineFunction } from './definition.ts';
import { numberOrText, present, text } from './parameters.ts';

const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** The native decoders throw errors of their own, which say nothing a user can act on. */
function orRefuse(convert: () => string, reason: string): string {
  try {
    return convert();
  } catch {
    return refuse(reason);
  }
}

export const textFunctions = [
  defineFunction({
    name: 'urlEncode',
    parameters: [numberOrText('text')],
    summary: 'Percent-encodes text for one part of a URL.',
    example: ["urlEncode('a b&c')", 'a%20b%26c'],
    run: (text) => orRefuse(() => encodeURIComponent(String(text)), 'the text holds half of a surrogate pair'),
  }),
  defineFunction({
    name: 'urlDecode',
    parameters: [text('text')],
    summary: 'Undoes percent-encoding.',
    example: ["urlDecode('a%20b')", 'a b'],
    run: (text) => orRefuse(() => decodeURIComponent(text), 'the text is not percent-encoded UTF-8'),
  }),
  defineFunction({
    name: 'base64',
    parameters: [text('text')],
    summary: 'Encodes text, as UTF-8, in Base64.',
    example: ["base64('hello')", 'aGVsbG8='],
    run: (text) => Buffer.from(text).toString('base64'),
  }),
  defineFunction({
    name: 'fromBase64',
    parameters: [text('text')],
    summary: 'Decodes Base64, or its URL-safe form, to text.',
    example: ["fromBase64('aGVsbG8=')", 'hello'],
    run(text) {
      const digits = text.replace(/\s/g, '');
      if (!/^[\w+/-]*={0,2}$/.test(digits) || digits.length % 4 === 1) refuse('the text is not Base64');
      return orRefuse(() => utf8.decode(Buffer.from(digits, 'base64')), 'the decoded bytes are not UTF-8 text');
    },
  }),
  defineFunction({
    name: 'escapeHtml',
    parameters: [text('text')],
    summary: 'Makes text safe inside an HTML or XML element, or a quoted attribute.',
    example: ["escapeHtml('a < b')", 'a &#60; b'],
    run: (text) => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`),
  }),
  defineFunction({
    name: 'sha256',
    parameters: [present('value')],
    summary: 'The SHA-256 of text, in hexadecimal. Any other value is hashed as JSON with its fields sorted.',
    example: ["sha256('abc').slice(0, 16)", 'ba7816bf8f01cfea'],
    run: (value) =>
      createHash('sha256')
        .update(typeof value === 'string' ? value : canonicalJson(value))
        .digest('hex'),
  }),
  defineFunction({
    name: 'hmacSha256',
    parameters: [text('text'), text('key')],
    summary: 'The HMAC-SHA-256 of text, in hexadecimal.',
    example: ["hmacSha256('The quick brown fox jumps over the lazy dog', 'key').slice(0, 16)", 'f7bc83f430538424'],
    run: (text, key) => createHmac('sha256', key).update(text).digest('hex'),
  }),
  defineFunction({
    name: 'uuid',
    parameters: [],
    summary: 'A new random UUID (version 4).',
    example: ['uuid().length', 36],
    run: () => randomUUID(),
  }),
];
