import { setTimeout as sleep } from 'node:timers/promises';
import { invalid } from '../../values/data-error.ts';
import type { Limits } from '../../values/limits.ts';
import { type Connection, type ConnectionContext, defineConnection } from '../connection.ts';
import { type Headers, type HttpReply, Sockets, shortText } from '../http/exchange.ts';
import { percentEncode } from '../http/percent-encode.ts';
import { refusal } from '../http/status.ts';
import { isPassing, nameOf } from '../waiting.ts';
import { type S3Options, s3Options } from './options.ts';

export interface S3Request {
  method: 'GET' | 'HEAD' | 'PUT' | 'POST' | 'DELETE';
  key: string;
  query?: Record<string, string>;
  headers?: Headers;
  body?: string | Uint8Array;
}

/** S3 asks its clients to repeat a request that meets a 500 or "slow down". */
const PAUSES = [100, 500];

export class Bucket implements Connection {
  readonly who: string;
  readonly #options: S3Options;
  readonly #limits: Limits;
  readonly #sockets = new Sockets();
  readonly #signingKeys = new Map<string, ArrayBuffer>();

  constructor(options: S3Options, { name, limits }: ConnectionContext) {
    this.who = nameOf(name);
    this.#options = options;
    this.#limits = limits;
  }

  /** Gives only a reply that is a success. */
  async request(request: S3Request, signal?: AbortSignal): Promise<HttpReply> {
    for (let attempt = 0; ; attempt++) {
      const reply = await this.#exchange(request, signal);
      if (reply.status < 300) return reply;
      const error = refusal(this.who, reply.status, elementOf(await shortText(reply), 'Code'));
      const pause = PAUSES[attempt];
      if (pause === undefined || !isPassing(error)) throw error;
      await sleep(pause);
    }
  }

  close(): Promise<void> {
    return this.#sockets.close();
  }

  async #exchange(
    { method, key, query, headers = {}, body }: S3Request,
    signal: AbortSignal | undefined,
  ): Promise<HttpReply> {
    const { AwsV4Signer } = await import('aws4fetch');
    const { accessKey: accessKeyId, secretKey: secretAccessKey, sessionToken, region } = this.#options;
    const url = this.#urlOf(key);
    url.search = new URLSearchParams(query).toString();
    const credentials = { accessKeyId, secretAccessKey, sessionToken, region, service: 's3', cache: this.#signingKeys };
    const signed = await new AwsV4Signer({ ...credentials, method, url: url.href, headers }).sign();
    const terms = { who: this.who, limits: this.#limits, signal };
    return this.#sockets.exchange({ method, url, headers: Object.fromEntries(signed.headers), body }, terms);
  }

  #urlOf(key: string): URL {
    const { url, bucket, region, prefix } = this.#options;
    const names = `${prefix}/${key}`.split('/').filter(Boolean);
    if (names.some((name) => /^\.\.?$/.test(name))) throw invalid('a key cannot hold "." or ".."');
    // Amazon's certificate does not cover a bucket with a dot in its name.
    const amazon = bucket.includes('.')
      ? `s3.${region}.amazonaws.com/${bucket}`
      : `${bucket}.s3.${region}.amazonaws.com`;
    const root = url ? `${url.replace(/\/+$/, '')}/${bucket}` : `https://${amazon}`;
    return new URL(`${root}/${names.map(percentEncode).join('/')}`);
  }
}

/** S3's replies are flat, and the elements that matter hold no markup. */
export function elementOf(xml: string, name: string): string | undefined {
  return new RegExp(`<${name}>([^<]*)</${name}>`).exec(xml)?.[1];
}

export const s3 = defineConnection({
  type: 's3',
  summary: 'A bucket in S3, or in a server that speaks its protocol. Steps use its name as a folder.',
  options: s3Options,
  example: `
archive:
  type: s3
  bucket: shop-archive
  region: eu-west-1
  accessKey: \${{ env.ARCHIVE_KEY_ID }}
  secretKey: \${{ secrets.ARCHIVE_KEY }}`,
  open: (options, context) => new Bucket(options, context),
});
