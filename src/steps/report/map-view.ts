import { createRequire } from 'node:module';
import { inDegrees } from '../../values/geometry/degrees.ts';
import { RADIANS } from '../../values/geometry/geodesic.ts';
import { type Geometry, isGeometry, type Position } from '../../values/geometry/geometry.ts';
import { type Box, boxAround, boxesMeet, type Part, pathsOf, positionsOf } from '../../values/geometry/parts.ts';
import { scales, WIDTH } from './chart.ts';
import { html, type Markup } from './markup.ts';

/** What a map shows, as a grid of longitude and latitude that is true to shape at its middle. */
export interface View {
  height: number;
  /** A path's data. A point is a circle. */
  course(part: Part): Markup;
  /** Countries, if the view is wide enough for their outlines to be fair, and the grid. */
  backdrop(): Markup;
  /** The degrees at the edges, to be drawn over everything else. */
  labels(): Markup;
}

const MOST_HEIGHT = 520;
const LEAST_HEIGHT = 280;
/** In degrees of latitude: about a kilometre around a lone point. */
const LEAST_SPAN = 0.01;
const LEAST_SPAN_WITH_COUNTRIES = 4;

let countries: { part: Part; box: Box }[] | undefined;

/** Natural Earth's, at 1:110 million. */
function loadCountries() {
  const require = createRequire(import.meta.url);
  const world: { objects: { countries: unknown } } = require('world-atlas/countries-110m.json');
  const { features }: { features: { geometry: Geometry }[] } = require('topojson-client').feature(
    world,
    world.objects.countries,
  );
  return features
    .flatMap(({ geometry }) => (isGeometry(geometry) ? inDegrees(geometry) : []))
    .map((part) => ({ part, box: boxOf(part) }));
}

const boxOf = (part: Part) => boxAround(positionsOf([part]));
const turned = ([west, south, east, north]: Box, by: number): Box => [west + by, south, east + by, north];

function boxAroundAll(boxes: readonly Box[]): Box {
  return boxAround(
    boxes.flatMap(([west, south, east, north]): Position[] => [
      [west, south],
      [east, north],
    ]),
  );
}

/** Data on both sides of the antimeridian is shown about the Pacific, with longitudes past 180. */
function extentOf(parts: readonly Part[]): Box {
  const boxes = parts.map(boxOf);
  const atlantic = boxAroundAll(boxes);
  const pacific = boxAroundAll(boxes.map((box) => (box[2] < 0 ? turned(box, 360) : box)));
  return pacific[2] - pacific[0] < 0.7 * (atlantic[2] - atlantic[0]) ? pacific : atlantic;
}

export function viewOf(parts: readonly Part[]): View {
  const [west, south, east, north] = extentOf(parts);
  const [lon, lat] = [(west + east) / 2, (south + north) / 2];
  const squeeze = east - west > 180 ? 1 : Math.max(0.1, Math.cos(lat * RADIANS));
  const [across, down] = [(east - west) * squeeze, north - south].map((span) => Math.max(LEAST_SPAN, span * 1.12));
  const perY = Math.max(WIDTH / 360, Math.min(WIDTH / (across ?? 1), MOST_HEIGHT / (down ?? 1)));
  const perX = perY * squeeze;
  const height = Math.min(180 * perY, Math.max(LEAST_HEIGHT, (down ?? 1) * perY));
  const top = Math.min(90, Math.max(lat + height / 2 / perY, height / perY - 90));
  const window: Box = [lon - WIDTH / 2 / perX, top - height / perY, lon + WIDTH / 2 / perX, top];
  const toX = (degrees: number) => (degrees - window[0]) * perX;
  const toY = (degrees: number) => (top - degrees) * perY;

  function trace(path: readonly Position[], turn: number): Markup {
    let last: Position | undefined;
    const steps = path.map((position, index) => {
      const [x, y] = [toX(position[0] + turn), toY(position[1])];
      if (last && index < path.length - 1 && Math.hypot(x - last[0], y - last[1]) < 0.6) return false;
      last = [x, y];
      return html`${index === 0 ? 'M' : 'L'}${x} ${y}`;
    });
    return html`${steps}${path.length === 1 && 'm-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0'}`;
  }

  function course(part: Part, box = boxOf(part)): Markup {
    const turns = [-360, 0, 360].filter((turn) => boxesMeet(turned(box, turn), window));
    return html`${turns.map((turn) => pathsOf(part).map((path) => trace(path, turn)))}`;
  }

  const { scaleLinear } = scales();
  const meridians = scaleLinear([window[0], window[2]], []).ticks(6);
  const parallels = scaleLinear([window[1], window[3]], []).ticks(4);
  return {
    height,
    course,
    backdrop() {
      const grid = [
        meridians.map((x) => html`M${toX(x)} 0V${height}`),
        parallels.map((y) => html`M0 ${toY(y)}H${WIDTH}`),
      ];
      const isWide = height / perY >= LEAST_SPAN_WITH_COUNTRIES;
      if (isWide) countries ??= loadCountries();
      const land = isWide && html`<path class="land" d="${countries?.map(({ part, box }) => course(part, box))}"/>`;
      return html`<rect class="sea" width="${WIDTH}" height="${height}"/>${land}<path class="grid" d="${grid}"/>`;
    },
    labels() {
      const below = meridians.filter((x) => toX(x) > 60 && toX(x) < WIDTH - 60);
      const beside = parallels.filter((y) => toY(y) > 20 && toY(y) < height - 20);
      return html`${below.map((x) => html`<text class="tick" x="${toX(x) + 4}" y="${height - 10}">${degreesLabel(x - 360 * Math.round(x / 360), 'EW')}</text>`)}${beside.map((y) => html`<text class="tick" x="4" y="${toY(y) - 9}">${degreesLabel(y, 'NS')}</text>`)}`;
    },
  };
}

function degreesLabel(degrees: number, sides: 'EW' | 'NS'): string {
  const size = Number(Math.abs(degrees).toFixed(6));
  return `${size}°${size % 180 === 0 ? '' : sides[degrees > 0 ? 0 : 1]}`;
}
