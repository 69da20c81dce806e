import { html, type Markup } from './markup.ts';

const style = html`
:root { color-scheme: light dark; --page: #fff; --ink: #1c2330; --soft: #5c6675; --rule: #dfe3e9; --sea: #f3f6f9; --land: #dde2e8;
  --c0: #2f6fd0; --c1: #e07b1a; --c2: #1f9a7a; --c3: #cc4466; --c4: #8660cc; --c5: #a08a12; --c6: #2aa5c9; --c7: #8d5a3c;
  --s0: #c4dbf7; --s1: #8db8ee; --s2: #548fdf; --s3: #2a62bb; --s4: #143a7a; }
@media screen and (prefers-color-scheme: dark) {
  :root { --page: #14181f; --ink: #e6e9ee; --soft: #9aa4b2; --rule: #2e3643; --sea: #191f28; --land: #2c3441;
    --c0: #639cf0; --c1: #f0a04b; --c2: #3fbf9b; --c3: #ee7893; --c4: #ab8ceb; --c5: #cdb84a; --c6: #5cc8e6; --c7: #c08e6e;
    --s0: #24457a; --s1: #3266b3; --s2: #548fdf; --s3: #8db8ee; --s4: #d2e4fa; }
}
body { margin: 0; background: var(--page); color: var(--ink); font: 16px/1.5 system-ui, sans-serif; }
main { max-width: 800px; margin: 0 auto; padding: 2.5rem 1.25rem; overflow-wrap: break-word; }
h1, h2, h3, h4 { line-height: 1.25; margin: 2.2rem 0 .6rem; break-after: avoid; }
h1 { font-size: 1.9rem; margin-top: 0; }
h2 { font-size: 1.3rem; }
h3 { font-size: 1.1rem; }
h1 + h2, h1 + h3, h1 + h4, h2 + h3, h2 + h4, h3 + h4 { margin-top: 0; color: var(--soft); font-weight: 500; }
p { margin: .6rem 0; white-space: pre-line; }
figure { margin: 1rem 0 2rem; }
figure:has(svg), tr { break-inside: avoid; }
figcaption { font-weight: 600; margin-bottom: .4rem; break-after: avoid; }
.note, .empty, .legend { color: var(--soft); font-size: .85rem; }
.empty { padding: 1.2rem; border: 1px dashed var(--rule); border-radius: 6px; text-align: center; }
.wide { overflow-x: auto; }
table { border-collapse: collapse; min-width: 100%; font-size: .9rem; }
th, td { padding: .35rem .7rem; border-bottom: 1px solid var(--rule); text-align: left; vertical-align: top; white-space: pre-line; }
td { max-width: 30rem; }
th { border-bottom-color: var(--soft); }
.number { text-align: right; font-variant-numeric: tabular-nums; }
.legend { display: flex; flex-wrap: wrap; gap: .1rem 1.1rem; margin: 0 0 .5rem; padding: 0; list-style: none; }
.legend i { display: inline-block; width: .8em; height: .8em; margin-right: .4em; border-radius: 2px; background: currentColor; print-color-adjust: exact; }
svg { display: block; width: 100%; fill: currentColor; font-size: 13px; stroke-linejoin: round; stroke-linecap: round; }
svg text { fill: var(--ink); dominant-baseline: central; }
svg .tick { fill: var(--soft); font-size: 12px; pointer-events: none; }
.bars svg, .lines svg { overflow: visible; }
.bars text { stroke: var(--page); stroke-width: 3; paint-order: stroke; }
.middle { text-anchor: middle; }
.end { text-anchor: end; }
.grid { fill: none; stroke: var(--rule); }
.axis { stroke: var(--soft); }
.line { fill: none; stroke: currentColor; stroke-width: 2; }
.area { fill-opacity: .8; fill-rule: evenodd; stroke: currentColor; stroke-width: .8; }
.dot { stroke: var(--page); stroke-width: .8; }
.sea ~ text { stroke: var(--sea); stroke-width: 3; paint-order: stroke; }
.sea { fill: var(--sea); }
.land { fill: var(--land); fill-rule: evenodd; stroke: var(--sea); stroke-width: .6; }
.other { color: var(--soft); }
${[...'01234567'].map((index) => html`.c${index} { color: var(--c${index}); } `)}
${[...'01234'].map((index) => html`.s${index} { color: var(--s${index}); } `)}
@media screen and (max-width: 600px) {
  svg[viewBox] .tick { font-size: 22px; }
  .lines { padding: 0 .5rem 0 1rem; }
  .spare { display: none; }
}
@media print {
  main { max-width: none; padding: 0; }
  .wide { overflow: visible; }
  table { font-size: 8pt; }
  td { overflow-wrap: anywhere; }
}
`;

/** Its policy forbids scripts and requests, wherever the file is opened. */
export function page(title: Markup, blocks: readonly Markup[]): string {
  return html`<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${title}</title>
<style>${style}</style>
</head>
<body>
<main>
<h1>${title}</h1>
${blocks.map((block) => html`${block}\n`)}</main>
</body>
</html>
`.source;
}
