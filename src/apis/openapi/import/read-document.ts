import { readYaml } from '../../../source/yaml.ts';
import { invalid } from '../../../values/data-error.ts';
import { parseJson } from '../../../values/json.ts';
import { defaultLimits } from '../../../values/limits.ts';
import { isRow } from '../../../values/value.ts';
import { Foreign } from './foreign.ts';

/** The largest vendors' documents hold more than a project's own files may. */
const limits = { ...defaultLimits, yamlAliases: 1_000_000, yamlNodes: 10_000_000 };

/** Throws a `DataError` if the text is not an OpenAPI 3 or Swagger 2 document in JSON or YAML. */
export function readDocument(source: string): Foreign {
  const { value, faults } = parse(source.replace(/^\uFEFF/, ''));
  if (!isRow(value) || (value.openapi ?? value.swagger) === undefined) {
    throw invalid('not an OpenAPI document: it has no "openapi" or "swagger" field');
  }
  const version = value.openapi === undefined ? `swagger ${value.swagger}` : `openapi ${value.openapi}`;
  if (!/^(?:openapi 3|swagger 2)(?:\.|$)/.test(version)) {
    throw invalid(`${version} cannot be imported, only OpenAPI 3 and Swagger 2`);
  }
  const foreign = new Foreign(value);
  for (const { line, message } of faults) foreign.lose('malformed', foreign.root.at(`line ${line}`), message);
  return foreign;
}

function parse(text: string): { value: unknown; faults: { line: number; message: string }[] } {
  let jsonFault: unknown;
  try {
    if (/^\s*\{/.test(text)) return { value: parseJson(text, limits.nesting), faults: [] };
  } catch (error) {
    // YAML may start with a brace too, and forgives a trailing comma.
    jsonFault = error;
  }
  const { value, faults } = readYaml(text, limits, false);
  const placed = faults.map(({ offset, message }) => ({ line: text.slice(0, offset).split('\n').length, message }));
  if (value === undefined) throw jsonFault ?? invalid(`line ${placed[0]?.line}: ${placed[0]?.message}`);
  return { value, faults: placed };
}
