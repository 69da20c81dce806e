import { Validator } from '@seriousme/openapi-schema-validator';
import { expect } from 'vitest';
import { exportApi } from '../../../src/apis/openapi/export.ts';
import { importApi } from '../../../src/apis/openapi/import.ts';
import { readYaml } from '../../../src/source/yaml.ts';
import { toJson } from '../../../src/values/json.ts';
import { defaultLimits } from '../../../src/values/limits.ts';
import { dedent, makeProject } from '../../harness.ts';

const validator = new Validator();

/** Imports a document, and holds it to what every import must meet. `lost(kind)` gives the places of that kind. */
export async function imported(source, { examples = false } = {}) {
  const options = { namespace: 'a', examples, isUser: (name) => name === 'ana' };
  const { text, losses } = importApi(dedent(source), options);
  const project = makeProject({ 'apis/a.yaml': text });
  const { revision, problems } = project.load();
  expect(problems).toEqual([]);
  const exported = toJson(exportApi(revision.apis.get('a'), { serverUrl: 'http://localhost' }));
  expect(await validator.validate(JSON.parse(exported))).toEqual({ valid: true });
  expect(importApi(exported, options).text).toBe(text);
  const lost = (kind) => losses.filter((loss) => loss.kind === kind).map(({ at }) => at);
  return { api: readYaml(text, defaultLimits).value, text, project, lost };
}
