import { percentEncode } from '../../../connections/http/percent-encode.ts';
import { toText } from '../../../expression/template.ts';
import { invalid } from '../../../values/data-error.ts';
import type { Value } from '../../../values/value.ts';

export const absolute = /^https?:\/\//i;

/** Text that the author wrote, or a value to put between such texts. */
export type UrlPart = string | { value: Value };

/** Each value stays inside its place. With `mayLead`, one that stands first may instead be the start of a whole URL. */
export function fillUrl(parts: readonly UrlPart[], mayLead = false): string {
  let text = '';
  for (const part of parts) {
    const piece = typeof part === 'string' ? part : toText(part.value);
    if (typeof part === 'string' || (mayLead && text === '' && absolute.test(piece))) text += piece;
    // Without its id, a DELETE of one item would address them all.
    else if (piece === '' && /^(?:[^?]*\/)?$/.test(text)) throw invalid("a value in the URL's path is empty");
    else text += percentEncode(piece);
  }
  if (/^(?:[^?]*\/)?(?:\.|%2e){1,2}(?:[/?#]|$)/i.test(text)) throw invalid(`a URL's path cannot hold "." or ".."`);
  return text;
}

/** A path is added to the base's own, whether or not it starts with a slash. The base's query stays. */
export function resolveUrl(text: string, base: URL | undefined): URL {
  if (absolute.test(text) || !base) {
    if (!absolute.test(text) || !URL.canParse(text)) throw invalid('the URL is not a valid http or https URL');
    return new URL(text);
  }
  const path = /^(?:\?|$)/.test(text)
    ? base.pathname + text
    : `${base.pathname.replace(/\/$/, '')}/${text.replace(/^\//, '')}`;
  const url = new URL(base.origin + path);
  addQuery(url, base.search.slice(1));
  return url;
}

export function addQuery(url: URL, query: string): void {
  if (query !== '') url.search += (url.search === '' ? '' : '&') + query;
}

/** As a query or a form. A null is left out, and a list repeats its name. */
export function encodePairs(pairs: Iterable<readonly [string, Value]>): string {
  const encoded: string[] = [];
  for (const [name, value] of pairs) {
    for (const item of Array.isArray(value) ? value : [value]) {
      if (item !== null) encoded.push(`${percentEncode(name)}=${percentEncode(toText(item))}`);
    }
  }
  return encoded.join('&');
}

/** A copy in which this parameter has this value. The others keep their spelling. */
export function withParameter(url: URL, name: string, value: Value): URL {
  const copy = new URL(url);
  const others = url.search.slice(1).split('&');
  copy.search = others.filter((pair) => !new URLSearchParams(pair).has(name)).join('&');
  addQuery(copy, encodePairs([[name, value]]));
  return copy;
}
