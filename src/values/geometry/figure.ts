import { isInDegrees } from './crs.ts';
import { cutAtAntimeridian, inDegrees } from './degrees.ts';
import { gapBetween, type Outline, outlineOf } from './gap.ts';
import type { Geometry, Position } from './geometry.ts';
import { type Box, boxAround, boxesMeet, type Part, partsOf, pathsOf } from './parts.ts';
import { polygonTest } from './polygon-test.ts';
import { type Planar, toPlanar, unionOf } from './topology.ts';

/** One part, keeping what is costly to work out for the next test. */
export class Piece {
  readonly part: Part;
  readonly box: Box;
  #planar: Planar | undefined;
  #holds: ((position: Position) => boolean) | undefined;

  constructor(part: Part) {
    this.part = part;
    this.box = boxAround(pathsOf(part)[0] ?? []);
  }

  get planar(): Planar {
    this.#planar ??= toPlanar(this.part);
    return this.#planar;
  }

  meets(other: Piece): boolean {
    if (!boxesMeet(this.box, other.box)) return false;
    if (other.part.type !== 'Point')
      return this.part.type === 'Point' ? other.meets(this) : this.planar.intersects(other.planar);
    return this.holds(other.part.coordinates);
  }

  /** Whether the position, which is in the box, is on this part. */
  holds(position: Position): boolean {
    if (this.part.type !== 'Polygon')
      return this.part.type === 'Point' || this.planar.intersects(toPlanar({ type: 'Point', coordinates: position }));
    this.#holds ??= polygonTest(this.part.coordinates);
    return this.#holds(position);
  }
}

/** A geometry made ready to be compared with others, in whatever system they are. */
export class Figure {
  readonly geometry: Geometry;
  /** In WGS84. */
  readonly ground: readonly Piece[];
  #own: readonly Piece[] | undefined;
  #outline: Outline | undefined;

  constructor(geometry: Geometry) {
    this.geometry = geometry;
    this.ground = inDegrees(geometry).map((part) => new Piece(part));
  }

  /** Two geometries in one system are compared in it, where shared edges coincide exactly. Others meet in WGS84. */
  piecesIn(crs: string | undefined): readonly Piece[] {
    if (crs === undefined || crs !== this.geometry.crs) return this.ground;
    this.#own ??= flatParts(this.geometry).map((part) => new Piece(part));
    return this.#own;
  }

  intersects(other: Figure): boolean {
    const theirs = other.piecesIn(this.geometry.crs);
    for (const ours of this.piecesIn(other.geometry.crs))
      for (const piece of theirs) if (ours.meets(piece)) return true;
    return false;
  }

  /** Whether no point of the other lies outside this one. Its edge counts as inside. */
  contains(other: Figure): boolean {
    const ours = this.piecesIn(other.geometry.crs);
    return other.piecesIn(this.geometry.crs).every((piece) => {
      const near = ours.filter((one) => one.meets(piece));
      if (near.length === 0 || piece.part.type === 'Point') return near.length > 0;
      const areas = near.filter(({ part }) => part.type === 'Polygon');
      const lines = near.filter(({ part }) => part.type === 'LineString');
      return [areas, lines].some(
        (some) => some.length > 0 && unionOf(some.map(({ planar }) => planar)).covers(piece.planar),
      );
    });
  }

  /** The shortest way on the ground, which is 0 if they intersect. */
  metresTo(other: Figure): number {
    return this.intersects(other) ? 0 : gapBetween(this.#outlined(), other.#outlined());
  }

  #outlined(): Outline {
    this.#outline ??= outlineOf(this.ground.map(({ part }) => part));
    return this.#outline;
  }
}

/** The parts in the geometry's own system, fit to be treated as flat. */
export function flatParts(geometry: Geometry): Part[] {
  return isInDegrees(geometry.crs) ? cutAtAntimeridian(partsOf(geometry)) : partsOf(geometry);
}
