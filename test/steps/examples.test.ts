import { expect, test } from 'vitest';
import { steps } from '../../src/steps/steps.ts';
import { runWorkspace } from '../harness.ts';

test.each(steps.filter(({ example }) => !example.needs))('the example of $name does what it shows', async (step) => {
  const { steps: yaml, input, files, output, error } = step.example;
  const run = await runWorkspace(`steps:\n${yaml}`, { files, input: structuredClone(input) });
  if (error) expect(run.error).toContain(error);
  else expect({ error: run.error, result: run.result }).toEqual({ result: output });
});
