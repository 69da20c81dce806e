import { DataError } from '../../values/data-error.ts';
import { shortText } from '../http/exchange.ts';
import { type Bucket, elementOf, type S3Request } from './s3.ts';

const PART = 8 * 2 ** 20;
/** S3 takes 10,000 parts, so they grow by `PART` after each of this many. */
const PARTS_OF_A_SIZE = 1000;
/** The server may be the one that has just hung, and must not cost its time-out twice. */
const DISCARD_WAIT = 2000;

/** An object on its way into a bucket, where nobody sees it before `commit`. A small one stays in memory until then. */
export class Upload {
  readonly #bucket: Bucket;
  readonly #key: string;
  readonly #headers: Record<string, string>;
  readonly #tags: string[] = [];
  #signal: AbortSignal | undefined;
  #pieces: Uint8Array[] = [];
  #size = 0;
  #id: string | undefined;

  constructor(bucket: Bucket, key: string, contentType: string, signal?: AbortSignal) {
    this.#signal = signal;
    this.#bucket = bucket;
    this.#key = key;
    this.#headers = { 'content-type': contentType };
  }

  async write(piece: string | Uint8Array): Promise<void> {
    const bytes = Buffer.from(piece);
    this.#pieces.push(bytes);
    this.#size += bytes.length;
    if (this.#size >= PART * (1 + Math.floor(this.#tags.length / PARTS_OF_A_SIZE))) await this.#sendPart();
  }

  async close(): Promise<void> {
    if (this.#id !== undefined && this.#size > 0) await this.#sendPart();
  }

  /** The run has succeeded by now, so only silence ends the wait. */
  async commit(): Promise<void> {
    this.#signal = undefined;
    try {
      await this.close();
      if (this.#id === undefined) await this.#send({ method: 'PUT', headers: this.#headers, body: this.#take() });
      else await this.#complete(this.#id);
    } catch (error) {
      await this.discard();
      throw error;
    }
  }

  async discard(): Promise<void> {
    const uploadId = this.#id;
    this.#id = undefined;
    this.#take();
    this.#signal = AbortSignal.timeout(DISCARD_WAIT);
    if (uploadId !== undefined) await this.#send({ method: 'DELETE', query: { uploadId } }).catch(() => {});
  }

  async #sendPart(): Promise<void> {
    this.#id ??= await this.#ask({ method: 'POST', query: { uploads: '' }, headers: this.#headers }, 'UploadId');
    const query = { partNumber: String(this.#tags.length + 1), uploadId: this.#id };
    this.#tags.push((await this.#send({ method: 'PUT', query, body: this.#take() })).tag);
  }

  async #complete(uploadId: string): Promise<void> {
    const parts = this.#tags.map(
      (tag, index) => `<Part><PartNumber>${index + 1}</PartNumber><ETag>${tag}</ETag></Part>`,
    );
    const body = `<CompleteMultipartUpload>${parts.join('')}</CompleteMultipartUpload>`;
    await this.#ask({ method: 'POST', query: { uploadId }, body }, 'ETag');
  }

  /** S3 may answer 200 and only then fail, so success is told by what the reply holds. */
  async #ask(request: Omit<S3Request, 'key'>, element: string): Promise<string> {
    const { text } = await this.#send(request);
    const found = elementOf(text, element);
    if (found !== undefined) return found;
    throw new DataError(
      'unavailable',
      `${this.#bucket.who} did not take the file: ${elementOf(text, 'Code') ?? 'no reason'}`,
    );
  }

  async #send(request: Omit<S3Request, 'key'>): Promise<{ tag: string; text: string }> {
    const reply = await this.#bucket.request({ ...request, key: this.#key }, this.#signal);
    return { tag: reply.header('etag') ?? '', text: await shortText(reply) };
  }

  #take(): Buffer {
    const bytes = Buffer.concat(this.#pieces);
    this.#pieces = [];
    this.#size = 0;
    return bytes;
  }
}
