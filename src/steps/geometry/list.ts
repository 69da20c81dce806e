import type { Step } from '../../pipeline/step.ts';

export const geometrySteps: readonly Step[] = [];
