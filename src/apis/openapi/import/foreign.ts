import { Cursor } from '../../../source/cursor.ts';
import { isRow, type Row, type Value } from '../../../values/value.ts';
import { GENERATED, SETTING } from '../document.ts';
import { nowhere } from '../inner-schemas.ts';
import type { Loss, LossKind } from './losses.ts';

/** What a cursor over a parsed document holds is JSON data. */
export const dataAt = (at: Cursor) => at.value as Value | undefined;

export const itemsAt = (at: Cursor) => (Array.isArray(at.value) ? at.items() : []);

/** Text without stray blanks at its ends. YAML reads some, such as a version, as a number. */
export function textAt({ value }: Cursor): string | undefined {
  if (typeof value === 'object' || value === undefined) return undefined;
  return String(value).replace(/\r\n?/g, '\n').trim() || undefined;
}

export const isTrue = ({ value }: Cursor) => value === true || value === 'true';

export const LONGEST_CHAIN = 64;

const fieldKinds = new Map<string, LossKind>([
  ...['callbacks', 'webhooks', 'x-webhooks'].map((key) => [key, 'callback'] as const),
  ...['servers', 'host', 'basePath', 'schemes'].map((key) => [key, 'server'] as const),
  ...['example', 'examples'].map((key) => [key, 'example'] as const),
  ['links', 'link'],
  ['headers', 'header'],
]);

/** Somebody else's document, which may be wrong anywhere, and all that was lost in reading it. */
export class Foreign {
  readonly root: Cursor;
  readonly isSwagger: boolean;
  /** Before 3.1, what stands beside a `$ref` does not count. */
  readonly isBefore31: boolean;
  readonly #losses = new Map<string, Loss>();
  #identified: Map<string, Cursor> | undefined;

  constructor(document: Row) {
    this.root = new Cursor(nowhere, document, []);
    this.isSwagger = document.openapi === undefined;
    this.isBefore31 = this.isSwagger || /^3(?:\.0|$)/.test(String(document.openapi));
  }

  get losses(): Loss[] {
    return [...this.#losses.values()];
  }

  /** A shared part is listed once, however often it is used. */
  lose(kind: LossKind, { path }: Cursor, detail?: string): undefined {
    const at = path.join('.');
    this.#losses.set(`${kind} ${at} ${detail}`, { kind, at, ...(detail !== undefined && { detail }) });
  }

  /** Lists each field that says something and is not among the `known`. */
  loseOthers(at: Cursor, known: string): void {
    const names = known.split(' ');
    for (const [key, entry] of at.entries()) {
      const { value } = entry;
      const isBlank = !value || (typeof value === 'object' && Object.keys(value).length === 0);
      if (isBlank || names.includes(key) || key.startsWith(SETTING)) continue;
      this.lose(fieldKinds.get(key) ?? (key.startsWith('x-') ? 'extension' : 'field'), entry);
    }
  }

  /** What a reference written at `from` points to. Nothing outside the document is ever read. */
  target(reference: string, from: Cursor): Cursor | undefined {
    const [base = '', fragment = ''] = reference.split('#');
    if (/^[^/]/.test(fragment)) return this.#identities().get(`#${fragment}`);
    const keys = fragment.split('/').slice(1).map(pointerKey);
    const within = (start: Cursor | undefined) => {
      const found = start?.at(...keys);
      return found?.value === undefined ? undefined : found;
    };
    if (base !== '') return within(this.#identities().get(base) ?? this.#identities().get(lastSegment(base)));
    // A pointer in a schema that has an `$id`, or that was pasted in, starts at that schema.
    const starts = from.path.map((_, length) => this.root.at(...from.path.slice(0, length)));
    const resource = starts.findLast((start) => typeof start.at('$id').value === 'string');
    if (keys.length === 0) return resource;
    return within(resource) ?? starts.map(within).find(Boolean);
  }

  /** This place, and each that its references lead to in turn. A circle is cut off after `LONGEST_CHAIN`. */
  chain(at: Cursor): Cursor[] {
    const chain = [at];
    for (const link of chain) {
      const reference = link.at('$ref');
      const next = typeof reference.value === 'string' && this.target(reference.value, reference);
      if (next && chain.length <= LONGEST_CHAIN) chain.push(next);
    }
    return chain;
  }

  /** Where the references end, if they do. */
  end(at: Cursor): Cursor | undefined {
    const last = this.chain(at).at(-1);
    return typeof last?.at('$ref').value === 'string' ? undefined : last;
  }

  /** The map that stands here or is referred to, with what stands beside the reference. */
  follow(at: Cursor): Cursor | undefined {
    if (at.value === undefined) return undefined;
    const end = this.end(at);
    if (!end) return this.lose('reference', at, String(at.at('$ref').value));
    if (!isRow(end.value)) return end.value === null ? end.holding({}) : this.lose('malformed', end);
    if (end === at || !isRow(at.value)) return end;
    const { $ref: _, ...siblings } = at.value;
    return end.holding({ ...end.value, ...siblings });
  }

  /** Whether an export added this by itself. */
  isGenerated(at: Cursor): boolean {
    return this.end(at)?.at(GENERATED).value === true;
  }

  #identities(): Map<string, Cursor> {
    if (this.#identified) return this.#identified;
    const found = new Map<string, Cursor>();
    const visit = (at: Cursor) => {
      if (typeof at.value !== 'object') return;
      const id = at.at('$id').value;
      const anchor = at.at('$anchor').value ?? at.at('$dynamicAnchor').value;
      if (typeof id === 'string') found.set(id, at).set(lastSegment(id), at);
      if (typeof anchor === 'string') found.set(`#${anchor}`, at);
      for (const inner of Array.isArray(at.value) ? at.items() : at.entries().map(([, entry]) => entry)) visit(inner);
    };
    visit(this.root);
    this.#identified = found;
    return found;
  }
}

const lastSegment = (uri: string) => uri.slice(uri.lastIndexOf('/') + 1);

function pointerKey(written: string): string {
  let key = written;
  try {
    key = decodeURIComponent(written);
  } catch {
    // A "%" that was never escaped stands for itself.
  }
  return key.replaceAll('~1', '/').replaceAll('~0', '~');
}
