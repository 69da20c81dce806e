/** Text as one part of a URL. Unlike `encodeURIComponent`, it takes half of a surrogate pair too. */
export function percentEncode(text: string): string {
  return encodeURIComponent(text.replace(/\p{Surrogate}/gu, '\uFFFD'));
}
