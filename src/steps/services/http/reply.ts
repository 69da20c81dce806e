import { buffer } from 'node:stream/consumers';
import type { Format, ReadBatch } from '../../../formats/format.ts';
import { formatNamed, formatOfMediaType, formatOfPath } from '../../../formats/formats.ts';
import { json } from '../../../formats/json.ts';
import { readOptions } from '../../../formats/options.ts';
import { readText } from '../../../formats/text.ts';
import { DataError, invalid } from '../../../values/data-error.ts';
import { parseJson } from '../../../values/json.ts';
import type { Limits } from '../../../values/limits.ts';
import { formatSize } from '../../../values/units.ts';
import type { Value } from '../../../values/value.ts';
import type { Result } from '../results.ts';
import type { Received } from './caller.ts';
import type { HttpOptions } from './options.ts';
import { mediaTypeOf } from './request.ts';

/** Types that servers give to any file, so that its name says more. */
const vague = /^(?:|text\/plain|\w+\/octet-stream|application\/(?:x-)?(?:gzip|zip))$/;

/** Reads the replies of one step. */
export class ReplyReader {
  readonly #options: HttpOptions;
  readonly #limits: Limits;
  /** The step says how to find or type records, so a JSON reply is not just one value. */
  readonly #wantsRecords: boolean;

  constructor(options: HttpOptions, limits: Limits) {
    this.#options = options;
    this.#limits = limits;
    this.#wantsRecords = Object.keys(options).some((key) => key in readOptions && key !== 'encoding');
  }

  /** An empty reply gives nothing, one in a format its records, and any other its text or its bytes in Base64. */
  async *results(reply: Received): AsyncGenerator<Result> {
    try {
      if (reply.bytes.length === 0) return;
      const format = this.#formatOf(reply);
      if (format === json && reply.isWhole && !this.#wantsRecords) yield { value: await this.document(reply) };
      else if (format) {
        yield { rows: [] };
        yield* this.records(reply);
      } else if (/^(?:text\/|$)/.test(mediaTypeOf(reply.header('content-type'))))
        yield { value: await this.text(reply) };
      else yield { value: (await buffer(this.#held(reply))).toString('base64') };
    } finally {
      if (!reply.isWhole) reply.discard();
    }
  }

  async *records(reply: Received): AsyncGenerator<ReadBatch> {
    if (reply.bytes.length === 0) return;
    const options = { ...this.#options, encoding: this.#encodingOf(reply) };
    try {
      yield* (this.#formatOf(reply) ?? json).read(bytesOf(reply), options, this.#limits);
    } catch (error) {
      throw inReply(error);
    }
  }

  async document(reply: Received): Promise<Value> {
    const { nesting } = this.#limits;
    const text = await this.text(reply);
    try {
      return parseJson(text, nesting);
    } catch (error) {
      throw inReply(error);
    }
  }

  async text(reply: Received): Promise<string> {
    let text = '';
    for await (const piece of readText(this.#held(reply), this.#encodingOf(reply))) text += piece;
    return text;
  }

  async *#held(reply: Received): AsyncGenerator<Uint8Array> {
    const { record } = this.#limits;
    let size = 0;
    for await (const chunk of bytesOf(reply)) {
      size += chunk.length;
      if (size > record) throw invalid(`the reply is larger than ${formatSize(record)} (limits.record)`);
      yield chunk;
    }
  }

  #formatOf({ header, url }: Received): Format | undefined {
    const { format } = this.#options;
    const type = mediaTypeOf(header('content-type'));
    const byName = vague.test(type) ? formatOfPath(url.pathname, format) : undefined;
    return (
      byName ?? (format ? formatNamed(format) : formatOfMediaType(type)) ?? (this.#wantsRecords ? json : undefined)
    );
  }

  #encodingOf({ header }: Received): string | undefined {
    const charset = /;\s*charset="?([\w-]+)/i.exec(header('content-type') ?? '')?.[1];
    return this.#options.encoding ?? readOptions.encoding.safeParse(charset).data;
  }
}

async function* bytesOf({ bytes, body, isWhole }: Received): AsyncGenerator<Uint8Array> {
  yield bytes;
  if (!isWhole) yield* body;
}

/** The parser quotes the text that it stumbles on, and no message may hold a body. */
function inReply(error: unknown): unknown {
  if (!(error instanceof DataError) || error.code !== 'invalid') return error;
  return invalid(`in the reply, ${error.message.replace(/(not valid JSON[^:]*):.*/s, '$1')}`);
}
