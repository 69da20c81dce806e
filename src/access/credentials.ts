import { createHash, randomBytes, scrypt, timingSafeEqual } from 'node:crypto';

/** scrypt's parameters. Its N is 2 ** `exponent`. */
interface Cost {
  exponent: number;
  r: number;
  p: number;
}

export interface PasswordHash {
  cost: Cost;
  salt: Buffer;
  key: Buffer;
}

// More passes over less memory (32MB), since several checks may run beside the server's real work.
const COST: Cost = { exponent: 15, r: 8, p: 3 };
const MAX_MEMORY = 2 ** 28;
const SALT_BYTES = 16;
const KEY_BYTES = 32;

export const tokenHashForm = /^sha256\.[0-9a-f]{64}$/;
const passwordHashForm = /^scrypt\.([1-9]\d?)\.([1-9]\d?)\.([1-9]\d?)\.([\w-]{22})\.([\w-]{43})$/;

/** The prefix lets a secret scanner find a leaked token, and keeps a shell from reading one as an option. */
export function makeToken(): string {
  return `mr_${randomBytes(32).toString('base64url')}`;
}

export function hashToken(token: string): string {
  return `sha256.${createHash('sha256').update(token).digest('hex')}`;
}

export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(SALT_BYTES);
  const key = await derive(password, salt, COST);
  return ['scrypt', COST.exponent, COST.r, COST.p, salt.toString('base64url'), key.toString('base64url')].join('.');
}

/** Gives nothing for text of another form, or for parameters that scrypt refuses or the server cannot afford. */
export function parsePasswordHash(text: string): PasswordHash | undefined {
  const [, exponent, r, p, salt, key] = passwordHashForm.exec(text) ?? [];
  if (!salt || !key) return undefined;
  const cost = { exponent: Number(exponent), r: Number(r), p: Number(p) };
  if (128 * cost.r * 2 ** cost.exponent > MAX_MEMORY || cost.exponent >= 16 * cost.r || cost.p > 16) return undefined;
  return { cost, salt: Buffer.from(salt, 'base64url'), key: Buffer.from(key, 'base64url') };
}

/** A hash that no password matches, and that takes as long to check as `like`. */
export function decoyHash(like: PasswordHash): PasswordHash {
  return { cost: like.cost, salt: Buffer.alloc(SALT_BYTES), key: Buffer.alloc(KEY_BYTES) };
}

export async function verifyPassword(password: string, { cost, salt, key }: PasswordHash): Promise<boolean> {
  return timingSafeEqual(await derive(password, salt, cost), key);
}

function derive(password: string, salt: Buffer, { exponent, r, p }: Cost): Promise<Buffer> {
  const options = { N: 2 ** exponent, r, p, maxmem: 2 * MAX_MEMORY };
  return new Promise((resolve, reject) => {
    // Keyboards differ in how they compose an accent.
    scrypt(password.normalize(), salt, KEY_BYTES, options, (error, key) => (error ? reject(error) : resolve(key)));
  });
}
