import { fileParameters } from '../../apis/assignment.ts';
import type { Endpoint } from '../../apis/endpoint.ts';
import { branches, itemsOf, typesOf } from '../../apis/from-text.ts';
import type { Input } from '../../apis/inputs.ts';
import { essence, kindOf } from '../../apis/media-type.ts';
import type { Parameter } from '../../pipeline/parameters.ts';
import { isRow, type Value } from '../../values/value.ts';
import type { Declaration } from '../../workspaces/spec.ts';
import { isParameterName, parameterName } from './names.ts';
import { describeInput, type Offer, typeOfValue } from './parameter.ts';

/** What an endpoint gives to its workspace. */
export interface Offers {
  endpoint: Endpoint;
  /** By the name of the workspace's parameter. */
  given: Map<string, Offer>;
  /** The entries that its `with` lacks. */
  mappings: Map<string, string | null>;
}

/** Values of one shape convert into one another, so they can share a parameter. */
const shapeOf = (type: Parameter['type'] | undefined) =>
  type === 'array' || type === 'object' || type === 'file' ? type : 'scalar';

/** Where two endpoints cannot share a name, the earlier keeps it. */
export function offersOf(endpoints: readonly Endpoint[], workspace: Declaration): Offers[] {
  const all = endpoints.map((endpoint) => ({
    endpoint,
    given: new Map([...uploads(endpoint, workspace), ...settings(endpoint, workspace)]),
    mappings: new Map<string, string | null>(),
  }));
  const files = all.flatMap(({ given }) => [...given].flatMap(([name, { type }]) => (type === 'file' ? name : [])));
  const shapes = new Map([...fileParameters(workspace), ...files].map((name) => [name, 'file']));
  for (const offers of all) addInputs(offers, workspace, shapes);
  return all;
}

function addInputs({ endpoint, given, mappings }: Offers, workspace: Declaration, shapes: Map<string, string>): void {
  const inputs = endpoint.inputs.filter((input) => input.in !== 'headers');
  for (const input of inputs) {
    const isOverridden = endpoint.at.at('with', input.name).value !== undefined;
    const isRead = endpoint.responder?.use.reads(input.in, input.name) && !workspace.parameters.has(input.name);
    if (isOverridden || isRead) continue;
    const offer = describeInput(input, endpoint.schemas);
    const shape = shapeOf(offer.type);
    const isTaken = (name: string) => given.has(name) || (shapes.get(name) ?? shape) !== shape;
    const keepsName = isParameterName(input.name) && !isTaken(input.name);
    if (!keepsName && endpoint.responder?.use.reads(input.in, input.name)) continue;
    const name = keepsName
      ? input.name
      : parameterName(input.in, input.name, (other) => isTaken(other) || inputs.some((one) => one.name === other));
    const hasNamesake = inputs.some((other) => other !== input && other.name === input.name);
    if (!keepsName || hasNamesake) mappings.set(name, `\${{ ${reference(input)} }}`);
    // It would also fill the parameter that has its name, and another shape.
    if (!keepsName && shapes.has(input.name) && !given.has(input.name)) mappings.set(input.name, null);
    given.set(name, offer);
    shapes.set(name, shape);
  }
}

function reference({ in: location, name }: Input): string {
  return `request.${location}${/^[A-Za-z_]\w*$/.test(name) ? `.${name}` : `[${JSON.stringify(name)}]`}`;
}

/** The entries of `with`. One that only passes a declared parameter on is as good as that declaration. */
function settings({ at, inputs, schemas, body }: Endpoint, workspace: Declaration): [string, Offer][] {
  const entries = at
    .at('with')
    .entries()
    .filter(([name, { value }]) => value !== null || !workspace.parameters.has(name));
  return entries.map(([name, { value }]) => {
    const expression = typeof value === 'string' ? /^\$\{\{\s*(.*?)\s*\}\}$/.exec(value)?.[1] : undefined;
    const input = inputs.find((one) => reference(one) === expression?.replace(/\['(.*)'\]$/, '["$1"]'));
    if (input) return [name, describeInput(input, schemas)];
    const bodyType = typesOf(body?.schema, schemas).includes('array') ? 'array' : 'object';
    const type = expression === 'request.body' ? bodyType : typeOfValue(value);
    return [name, { type, certain: value !== null, declared: false }];
  });
}

function uploads({ body, schemas, inputs }: Endpoint, workspace: Declaration): [string, Offer][] {
  const kinds = body?.contentType.map((type) => kindOf(essence(type))) ?? [];
  const uploading = kinds.filter((kind) => kind === 'multipart' || kind === 'file');
  if (!body || uploading.length === 0) return [];
  const always = body.required && uploading.length === kinds.length;
  const offer = (certain: boolean): Offer => ({ type: 'file', certain, declared: true });
  const isFile = (schema: Value | undefined) =>
    branches(itemsOf(schema, schemas) ?? schema, schemas).some(
      ({ format, contentMediaType, contentEncoding }) => format === 'binary' || (contentMediaType && !contentEncoding),
    );

  const form = kinds.includes('multipart') ? branches(body.schema, schemas) : [];
  const fields = form.flatMap(({ properties }) => (isRow(properties) ? Object.entries(properties) : []));
  const required = form.flatMap((branch) => branch.required ?? []);
  // A part fills the parameter of its own name, so one with any other name is out of reach.
  const parts = fields.flatMap(([name, schema]) => (isFile(schema) && isParameterName(name) ? name : []));
  if (parts.length > 0) return parts.map((name) => [name, offer(always && required.includes(name))]);
  const existing = fileParameters(workspace);
  const isTaken = (name: string) => workspace.parameters.has(name) || inputs.some((input) => input.name === name);
  const unnamed = existing.length > 0 || fields.length > 0 ? existing : [parameterName('body', 'file', isTaken)];
  return unnamed.map((name) => [name, offer(always)]);
}
