import type { Step } from '../pipeline/step.ts';
import { aggregate } from './aggregate.ts';
import { call } from './call.ts';
import { clone } from './clone.ts';
import { compare } from './compare.ts';
import { create } from './create.ts';
import { dedupe } from './dedupe.ts';
import { emit } from './emit.ts';
import { fail } from './fail.ts';
import { filter } from './filter.ts';
import { flatten } from './flatten.ts';
import { geometrySteps } from './geometry/list.ts';
import { join } from './join.ts';
import { limit } from './limit.ts';
import { log } from './log.ts';
import { read } from './read.ts';
import { remember } from './remember.ts';
import { remove } from './remove.ts';
import { rename } from './rename.ts';
import { report } from './report/report.ts';
import { respond } from './respond.ts';
import { route } from './route.ts';
import { sample } from './sample.ts';
import { script } from './script.ts';
import { select } from './select.ts';
import { serviceSteps } from './services/list.ts';
import { set } from './set.ts';
import { sort } from './sort.ts';
import { split } from './split.ts';
import { todo } from './todo.ts';
import { validate } from './validate.ts';
import { write } from './write.ts';

/** Every step, in the order of the reference. */
export const steps: readonly Step[] = [
  create,
  read,
  write,
  filter,
  route,
  set,
  select,
  remove,
  rename,
  split,
  flatten,
  clone,
  join,
  aggregate,
  sort,
  limit,
  sample,
  dedupe,
  validate,
  compare,
  remember,
  call,
  script,
  report,
  emit,
  respond,
  log,
  fail,
  todo,
  ...serviceSteps,
  ...geometrySteps,
];
