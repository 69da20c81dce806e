import { readFileSync } from 'node:fs';
import type { ConnectionOptions } from 'mysql2';

const modeKey = /^ssl[-_]?mode$|^(?:use|require)ssl$|^tls$|^ssl$/i;
const rootKey = /^ssl[-_]?(?:ca|rootcert)$/i;

/**
 * Takes what a URL says of TLS, in the spellings of the usual clients. The driver would ignore these and connect in
 * plain text, and under its own `ssl={…}` it accepts a certificate that was issued to any other host.
 */
export function withTls(address: string): Pick<ConnectionOptions, 'uri' | 'ssl'> {
  const url = new URL(address);
  let ssl: object | undefined;
  for (const [key, value] of [...url.searchParams]) {
    const isProfile = key === 'ssl' && value === 'Amazon RDS';
    if (isProfile || !(modeKey.test(key) || rootKey.test(key))) continue;
    url.searchParams.delete(key);
    if (rootKey.test(key)) ssl = { ...ssl, ca: readFileSync(value, 'utf8') };
    else if (value.startsWith('{')) ssl = { ...ssl, ...JSON.parse(value) };
    else if (value === 'no-verify') ssl = { ...ssl, rejectUnauthorized: false, verifyIdentity: false };
    else if (!/^(?:disabled?|false|0)$/i.test(value)) ssl ??= {};
  }
  return { uri: url.href, ...(ssl && { ssl: { verifyIdentity: true, ...ssl } }) };
}
