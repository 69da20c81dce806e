// The package has no types, and those published for it describe an older version.
declare module 'shpjs' {
  type Position = [x: number, y: number, ...more: number[]];

  export type Shape =
    | { type: 'Point'; coordinates: Position }
    | { type: 'MultiPoint' | 'LineString'; coordinates: Position[] }
    | { type: 'MultiLineString'; coordinates: Position[][] };

  export function parseShp(bytes: Uint8Array): (Shape | null)[];
}
