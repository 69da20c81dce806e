import type { Step } from '../../pipeline/step.ts';

export const serviceSteps: readonly Step[] = [];
