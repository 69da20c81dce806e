import { LONGEST_DEGREE, metresBetween, toVector, type Vector } from './geodesic.ts';
import type { Position } from './geometry.ts';
import { between, type Part, pathsOf } from './parts.ts';

type Corner = { position: Position; vector: Vector };

/** The paths of a geometry in degrees, with each position also in space, where distances are cheap. */
export type Outline = Corner[][];

/** An edge this short is straight to within centimetres, on the ground as in degrees. */
const STRAIGHT = 1000;

const cornerAt = (position: Position): Corner => ({ position, vector: toVector(position) });

export function outlineOf(parts: readonly Part[]): Outline {
  return parts.flatMap(pathsOf).map((path) => path.map(cornerAt));
}

function chord({ vector: a }: Corner, { vector: b }: Corner): number {
  return Math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2);
}

/** How far along the edge its nearest point lies, from 0 to 1. */
function shareAlong({ vector: p }: Corner, { vector: a }: Corner, { vector: b }: Corner): number {
  const [x, y, z] = [b[0] - a[0], b[1] - a[1], b[2] - a[2]];
  const share = ((p[0] - a[0]) * x + (p[1] - a[1]) * y + (p[2] - a[2]) * z) / (x * x + y * y + z * z);
  return share > 0 ? Math.min(1, share) : 0;
}

/** Metres between two outlines that do not cross. The nearest pair is found by chords, then measured on the ground. */
export function gapBetween(one: Outline, other: Outline): number {
  let least = Infinity;
  let pair: [Position, Position] | undefined;

  function consider(from: Corner, to: Corner): void {
    const length = chord(from, to);
    if (length >= least) return;
    least = length;
    pair = [from.position, to.position];
  }

  /** Halves the edge for as long as some of it could be nearer than the best so far. */
  function search(from: Corner, a: Corner, b: Corner, longest: number): void {
    if ((chord(from, a) + chord(from, b) - longest) / 2 >= least) return;
    const isStraight = longest <= STRAIGHT;
    const inner = cornerAt(between(a.position, b.position, isStraight ? shareAlong(from, a, b) : 0.5));
    consider(from, inner);
    if (isStraight) return;
    search(from, a, inner, longest / 2);
    search(from, inner, b, longest / 2);
  }

  function searchEdges(corners: Outline, edges: Outline): void {
    for (const path of edges) {
      path.forEach((b, index) => {
        const a = path[index - 1];
        if (!a) return;
        const longest = LONGEST_DEGREE * Math.hypot(b.position[0] - a.position[0], b.position[1] - a.position[1]);
        for (const group of corners) for (const from of group) search(from, a, b, longest);
      });
    }
  }

  for (const path of one)
    for (const from of path) for (const group of other) for (const to of group) consider(from, to);
  searchEdges(one, other);
  searchEdges(other, one);
  return pair ? metresBetween(...pair) : Infinity;
}
