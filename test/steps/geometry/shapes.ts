import { runWorkspace } from '../../harness.ts';

export const point = (x, y, crs?) => ({ type: 'Point', coordinates: [x, y], ...(crs && { crs }) });
export const line = (...coordinates) => ({ type: 'LineString', coordinates });
export const box = (west, south, east, north, crs?) => ({
  type: 'Polygon',
  coordinates: [
    [
      [west, south],
      [east, south],
      [east, north],
      [west, north],
      [west, south],
    ],
  ],
  ...(crs && { crs }),
});

/** Runs the steps over these records. `theirs` is the file `resources/theirs.json`. */
export function runSteps(steps, input, { theirs = [], params = {}, parameters = {} } = {}) {
  const files = { 'resources/theirs.json': JSON.stringify(theirs) };
  return runWorkspace(JSON.stringify({ parameters, steps }), { input, files, params });
}

/** The one record that the steps make of a geometry. */
export async function through(geometry, ...steps) {
  const { result, error } = await runSteps(steps, [{ geometry }]);
  if (error) throw new Error(error);
  return result[0];
}
