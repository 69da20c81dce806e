import { createHmac, timingSafeEqual } from 'node:crypto';
import * as z from 'zod';
import { duration } from '../values/units.ts';
import { getField, isRow, type Value } from '../values/value.ts';
import { type Connection, defineConnection } from './connection.ts';

type Header = (name: string) => string | undefined;

export interface Verifier extends Connection {
  /** The header that holds the signature, in lower case. */
  header: string;
  verify(header: Header, body: Uint8Array, now: number): boolean;
  /** The id that the sender gives a delivery, and keeps when it repeats it. */
  deliveryOf(header: Header, body: Value): string | undefined;
}

const options = z.strictObject({
  scheme: z.enum(['github', 'stripe', 'hmac']).default('hmac').describe('How the sender signs.'),
  secret: z.string().min(1).describe('The secret that the sender signs with.'),
  header: z.string().min(1).default('X-Signature').describe('For `hmac`: the header that holds the signature.'),
  algorithm: z.enum(['sha256', 'sha512', 'sha1']).default('sha256').describe('For `hmac`: the hash.'),
  encoding: z.enum(['hex', 'base64']).default('hex').describe('For `hmac`: how the signature is written.'),
  tolerance: duration.prefault('5m').describe('For `stripe`: how far from now the time of signing may be.'),
});

const fixed = {
  github: { header: 'x-hub-signature-256', algorithm: 'sha256', encoding: 'hex' },
  stripe: { header: 'stripe-signature', algorithm: 'sha256', encoding: 'hex' },
  hmac: {},
} as const;

export const webhook = defineConnection({
  type: 'webhook',
  summary: "Verifies the signature of the calls to a `webhook` trigger: GitHub's, Stripe's, or an HMAC of the body.",
  options,
  example: `
github:
  type: webhook
  scheme: github
  secret: \${{ secrets.GITHUB_WEBHOOK_SECRET }}`,
  open(given): Verifier {
    const { scheme, secret, header, algorithm, encoding, tolerance } = { ...given, ...fixed[given.scheme] };
    const name = header.toLowerCase();
    function isSigned(signatures: readonly string[], prefix: string, body: Uint8Array): boolean {
      const expected = createHmac(algorithm, secret).update(prefix).update(body).digest();
      const offered = signatures.map((signature) => Buffer.from(signature, encoding));
      return offered.some((bytes) => bytes.length === expected.length && timingSafeEqual(bytes, expected));
    }
    return {
      header: name,
      verify(read, body, now) {
        const written = read(name) ?? '';
        if (scheme !== 'stripe') return isSigned([written.replace(`${algorithm}=`, '')], '', body);
        const pairs = written.split(',').map((pair) => pair.trim().split('='));
        const under = (wanted: string) => pairs.flatMap(([key, value = '']) => (key === wanted ? value : []));
        const [time] = under('t');
        return Math.abs(now - Number(time) * 1000) <= tolerance && isSigned(under('v1'), `${time}.`, body);
      },
      deliveryOf(read, body) {
        if (scheme === 'github') return read('x-github-delivery');
        const id = scheme === 'stripe' && isRow(body) ? getField(body, 'id') : undefined;
        return typeof id === 'string' ? id : undefined;
      },
      close: async () => {},
    };
  },
});
