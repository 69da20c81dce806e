import type { Step } from '../../pipeline/step.ts';
import { buffer } from './buffer.ts';
import { centroid } from './centroid.ts';
import { clip } from './clip.ts';
import { dissolve } from './dissolve.ts';
import { measure } from './measure.ts';
import { point } from './point.ts';
import { reproject } from './reproject.ts';
import { simplify } from './simplify.ts';
import { spatialJoin } from './spatial-join.ts';

export const geometrySteps: readonly Step[] = [
  point,
  reproject,
  buffer,
  measure,
  centroid,
  simplify,
  clip,
  dissolve,
  spatialJoin,
];
