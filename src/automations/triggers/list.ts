import type { TriggerKind } from '../trigger.ts';
import { directory } from './directory.ts';
import { job } from './job.ts';
import { manual } from './manual.ts';
import { schedule } from './schedule.ts';
import { webhook } from './webhook.ts';

export const triggerKinds: readonly TriggerKind[] = [directory, schedule, webhook, job, manual];
