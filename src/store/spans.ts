/** A place in an order: a time, then an id among equal times. */
export type Place = readonly [time: number, id: number];

/** Some rows of a sorted list. All lie from `first` to `last`, perhaps among those of other spans. */
export interface Span {
  count: number;
  first: Place;
  last: Place;
}

function precedes(a: Place, b: Place): boolean {
  return a[0] === b[0] ? a[1] < b[1] : a[0] < b[0];
}

/** The spans that may hold rows of a page, and the page's offset among the rows of those alone. */
export function spansOfPage<Item extends Span>(spans: readonly Item[], offset: number, limit: number) {
  const rowsOf = (test: (span: Span) => boolean) => spans.reduce((sum, span) => sum + (test(span) ? span.count : 0), 0);
  const near: Item[] = [];
  let skipped = 0;
  for (const span of spans) {
    const mostUpToItsEnd = rowsOf((other) => !precedes(span.last, other.first));
    if (mostUpToItsEnd <= offset) skipped += span.count;
    else if (rowsOf((other) => precedes(other.last, span.first)) < offset + limit) near.push(span);
  }
  return { near, offset: offset - skipped };
}
