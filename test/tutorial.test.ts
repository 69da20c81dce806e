import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repository, serve } from './harness.ts';

const blocks = (page) => [...readFileSync(join(repository, page), 'utf8').matchAll(/```(\w+)\n(.*?)```/gs)];

test('the tutorial works as written', async () => {
  let server = null;
  let answers = 0;
  for (const [, language, text] of blocks('docs/tutorial.md')) {
    const [, path, content] = /^# (\S+)\n(.*)/s.exec(text) ?? [];
    if (path && server) await server.edit({ [path]: content });
    else if (path) server = await serve({ [path]: content });
    else if (language === 'sh') {
      const [, asked, answer] = /8080([^\s']+)'?\n# (.*)/.exec(text);
      expect((await server.request(asked)).text).toBe(answer);
      answers++;
    } else {
      server.write({ 'apis/library.yaml': server.read('apis/library.yaml').replace('byAuthor', 'byAuthr') });
      expect(server.cli(['check']).stdout).toBe(text);
    }
  }
  expect(answers).toBe(2);
});
