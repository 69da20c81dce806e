import { createHash, randomBytes } from 'node:crypto';

export interface Credential {
  /** Only Basic names a user. */
  name: string | undefined;
  secret: string;
  /** Stands for the name and the secret, however the header spells them. It means nothing outside this process. */
  fingerprint: string;
}

const pepper = randomBytes(16);

/** Reads an `Authorization` header. Gives nothing for an unknown scheme or a malformed value. */
export function parseAuthorization(header: string): Credential | undefined {
  const [, scheme = '', value = ''] = /^(\w+)[ \t]+(\S.*)$/.exec(header.trim()) ?? [];
  switch (scheme.toLowerCase()) {
    case 'bearer':
      return credential(undefined, value);
    case 'fmetoken': {
      const [, quoted, bare] = /^token *= *(?:"(.*)"|(\S.*))$/i.exec(value) ?? [];
      return credential(undefined, quoted ?? bare);
    }
    case 'basic': {
      if (!/^[A-Za-z0-9+/]+={0,2}$/.test(value)) return undefined;
      const pair = Buffer.from(value, 'base64').toString();
      const colon = pair.indexOf(':');
      return colon < 0 ? undefined : credential(pair.slice(0, colon), pair.slice(colon + 1));
    }
    default:
      return undefined;
  }
}

function credential(name: string | undefined, secret: string | undefined): Credential | undefined {
  if (!secret) return undefined;
  const hash = createHash('sha256')
    .update(pepper)
    .update(JSON.stringify([name, secret]));
  return { name, secret, fingerprint: hash.digest().toString('base64', 0, 15) };
}
