import { createRequire } from 'node:module';
import type Flatbush from 'flatbush';
import { suggest } from '../../source/suggest.ts';
import { DataError, invalid } from '../../values/data-error.ts';
import { fieldReader } from '../../values/fields.ts';
import { Figure, type Piece } from '../../values/geometry/figure.ts';
import { RADIANS } from '../../values/geometry/geodesic.ts';
import type { Position } from '../../values/geometry/geometry.ts';
import type { Box } from '../../values/geometry/parts.ts';
import type { Row } from '../../values/value.ts';
import { optionalGeometry } from './record-geometry.ts';

export type Entry = { row: Row; figure: Figure; order: number };

/** No degree of latitude is shorter, nor one of longitude on the equator. */
const SHORTEST_DEGREE = 110_574;
/** Metres. Covers the rounding in boxes of geometries that were converted to degrees. */
const SLACK = 1;

/** The other side of a spatial step, by the box of each part. Records without a geometry match nothing. */
export class SpatialIndex {
  readonly #source: string;
  readonly #areasOnly: boolean;
  /** One for each box in the tree, in the order of the source. */
  readonly #leaves: { piece: Piece; entry: Entry }[] = [];
  #unseen: readonly string[];
  #first: Row | undefined;
  #count = 0;
  #tree: Flatbush | undefined;

  /** `fields` are those that the step takes from a match. */
  constructor(
    source: string,
    { fields = [], areasOnly = false }: { fields?: string[] | undefined; areasOnly?: boolean },
  ) {
    this.#source = source;
    this.#areasOnly = areasOnly;
    this.#unseen = ['geometry', ...fields];
  }

  add(rows: readonly Row[]): void {
    this.#first ??= rows[0];
    this.#unseen = this.#unseen.filter((name) => rows.map(fieldReader(name)).every((value) => value === undefined));
    for (const row of rows) {
      const order = ++this.#count;
      try {
        const geometry = optionalGeometry(row);
        if (geometry) this.#enter({ row, figure: new Figure(geometry), order });
      } catch (error) {
        throw error instanceof DataError ? invalid(`${this.#source}, record ${order}: ${error.message}`) : error;
      }
    }
  }

  /** Ends the adding. Throws if a field that the step needs is in none of the records. */
  verify(): void {
    const name = this.#unseen[0];
    if (this.#first && name !== undefined) {
      const fix =
        name === 'geometry'
          ? '; make one with "point", and name that step in "with"'
          : suggest(name, Object.keys(this.#first));
      throw invalid(`${this.#source} has no field "${name}"${fix}`);
    }
    if (this.#tree || this.#leaves.length === 0) return;
    const Tree: typeof Flatbush = createRequire(import.meta.url)('flatbush').default;
    this.#tree = new Tree(this.#leaves.length);
    for (const { piece } of this.#leaves) this.#tree.add(...piece.box);
    this.#tree.finish();
  }

  /** Every entry that may be within `metres` of the figure, in the order of the source. */
  around(figure: Figure, metres: number): Entry[] {
    const found: Entry[] = [];
    for (const { box } of figure.ground) {
      for (const [west, south, east, north] of widen(box, metres + SLACK)) {
        for (const index of this.#tree?.search(west, south, east, north) ?? []) {
          const entry = this.#leaves[index]?.entry;
          if (entry) found.push(entry);
        }
      }
    }
    return inSourceOrder(found);
  }

  /** The records that a position in WGS84 lies on, in the order of the source. */
  at(position: Position): Row[] {
    const boxes = this.#tree?.search(position[0], position[1], position[0], position[1]) ?? [];
    const found: Entry[] = [];
    for (const index of boxes) {
      const leaf = this.#leaves[index];
      if (leaf?.piece.holds(position)) found.push(leaf.entry);
    }
    return inSourceOrder(found).map(rowOf);
  }

  /** An entry that is near in degrees. The nearest on the ground is no further away. */
  nearby({ ground: [piece] }: Figure): Entry | undefined {
    const [index] = (piece && this.#tree?.neighbors(piece.box[0], piece.box[1], 1)) ?? [];
    return index === undefined ? undefined : this.#leaves[index]?.entry;
  }

  #enter(entry: Entry): void {
    for (const piece of entry.figure.ground) {
      const { part } = piece;
      if (this.#areasOnly && part.type !== 'Polygon')
        throw invalid(`geometry has a ${part.type}, but only areas can clip; use "buffer" first`);
      this.#leaves.push({ piece, entry });
    }
  }
}

const rowOf = ({ row }: Entry) => row;

/** Without repeats. */
function inSourceOrder(found: Entry[]): Entry[] {
  if (found.length < 2) return found;
  return found.sort((a, b) => a.order - b.order).filter((entry, index) => entry !== found[index - 1]);
}

/** Boxes that hold all within `metres` of this one, going on across the antimeridian. */
function widen(box: Box, metres: number): Box[] {
  const rise = metres / SHORTEST_DEGREE;
  const [south, north] = [box[1] - rise, box[3] + rise];
  const latitude = Math.max(-south, north);
  const run = latitude < 90 ? rise / Math.cos(latitude * RADIANS) : 360;
  const [west, east] = [box[0] - run, box[2] + run];
  if (east - west >= 360) return [[-181, south, 181, north]];
  const boxes: Box[] = [[west, south, east, north]];
  if (west < -180) boxes.push([west + 360, south, 181, north]);
  if (east > 180) boxes.push([-181, south, east - 360, north]);
  return boxes;
}
