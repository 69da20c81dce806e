import * as z from 'zod';
import type { Compiled, Names } from '../../expression/scope.ts';
import { compileTemplate } from '../../expression/template.ts';
import { defineStep } from '../../pipeline/step.ts';
import type { Cursor } from '../../source/cursor.ts';
import { invalid } from '../../values/data-error.ts';
import { isInDegrees, requireDegrees } from '../../values/geometry/crs.ts';
import { type Position, withCrs } from '../../values/geometry/geometry.ts';
import { isNumeric, parseNumber } from '../../values/number.ts';
import { describeType } from '../../values/value.ts';
import { compileCrs, crsOption } from './crs-option.ts';
import { reshaping } from './record-geometry.ts';

const coordinate = z.union([z.number(), z.string().min(1)]).optional();

export const point = defineStep({
  name: 'point',
  summary: 'Makes a point in the field `geometry`, from two numbers or texts that spell them.',
  options: z.strictObject({
    lon: coordinate.describe('The longitude, in degrees east.'),
    lat: coordinate.describe('The latitude, in degrees north.'),
    x: coordinate.describe('Instead of `lon`: the easting, in the units of `crs`.'),
    y: coordinate.describe('Instead of `lat`: the northing.'),
    crs: crsOption.optional().describe('The coordinate system, such as `EPSG:27700`. Default: WGS84.'),
  }),
  example: {
    input: [{ lon: '174.78', lat: '-41.29' }],
    steps: `
- point:
    lon: \${{ row.lon }}
    lat: \${{ row.lat }}`,
    output: [{ lon: '174.78', lat: '-41.29', geometry: { type: 'Point', coordinates: [174.78, -41.29] } }],
  },
  link(_, { at, rowNames }) {
    const given = ['lon', 'lat', 'x', 'y'].filter((name) => at.at(name).value !== undefined).join();
    if (given !== 'lon,lat' && given !== 'x,y') return at.error('point takes "lon" and "lat", or "x", "y" and "crs"');
    const isAngles = given === 'lon,lat';
    const x = compileCoordinate(at.at(isAngles ? 'lon' : 'x'), rowNames);
    const y = compileCoordinate(at.at(isAngles ? 'lat' : 'y'), rowNames);
    const crsOf = compileCrs(at.at('crs'), rowNames);
    return reshaping((row, scope) => {
      const coordinates: Position = [x(scope, row), y(scope, row)];
      const crs = crsOf(scope, row);
      if (isInDegrees(crs)) requireLongitude(requireDegrees(coordinates));
      else if (isAngles) throw invalid('crs is not in degrees; give "x" and "y", or leave it out and add "reproject"');
      return withCrs({ type: 'Point', coordinates }, crs);
    });
  },
});

function requireLongitude([lon]: Position): void {
  if (Math.abs(lon) > 180) throw invalid(`the longitude ${lon} is not from -180 to 180; convert it, or name its "crs"`);
}

function compileCoordinate(at: Cursor, names: Names): Compiled<number>['evaluate'] {
  const name = String(at.path.at(-1));
  const { evaluate, constant } = compileTemplate(at, names);
  if (constant && typeof at.value === 'string' && parseNumber(at.value) === undefined)
    at.error(`expected a number; for a field, write \${{ row.${at.value} }}`);
  return (scope, row) => {
    const value = evaluate(scope, row);
    const number = typeof value === 'string' ? parseNumber(value.trim()) : value;
    if (isNumeric(number)) return Number(number);
    if (typeof value !== 'string') throw invalid(`${name} is ${describeType(value)}, not a number`);
    if (value.trim() === '') throw invalid(`${name} is empty`);
    const fix = value.includes(',') ? '; type the column as a number under "columns"' : '';
    throw invalid(`${name} is text that is not a decimal number such as -41.29${fix}`);
  };
}
