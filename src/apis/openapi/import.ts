import type { Cursor } from '../../source/cursor.ts';
import { SchemaSet } from '../../values/schema.ts';
import type { Row } from '../../values/value.ts';
import { present, unlessEmpty } from './document.ts';
import { bodyOf } from './import/content.ts';
import { type Foreign, isTrue, textAt } from './import/foreign.ts';
import type { Loss } from './import/losses.ts';
import { metadataOf } from './import/metadata.ts';
import { declaredIds } from './import/operation-ids.ts';
import { dropBadDefault, inputsOf, readParameter, writtenParameters } from './import/parameters.ts';
import { readDocument } from './import/read-document.ts';
import { responsesOf } from './import/responses.ts';
import { type Operation, operationsOf } from './import/routes.ts';
import { Schemas } from './import/schemas.ts';
import { loseSecurity, loseSecuritySchemes, type SettingName, settingsAt } from './import/settings.ts';
import { upgradeBody } from './import/swagger.ts';
import { yamlText } from './import/yaml-text.ts';

export interface ImportOptions {
  namespace: string;
  /** Answer with the document's examples, as manual responses. */
  examples?: boolean | undefined;
  /** Whether a `security` rule of the project may name this user. */
  isUser(name: string): boolean;
}

export interface Imported {
  /** The API file. */
  text: string;
  endpoints: number;
  schemas: number;
  losses: Loss[];
}

const shared: SettingName[] = ['security', 'async', 'timeout', 'rateLimit'];

/** Turns the text of an OpenAPI or Swagger document into an API file. Throws a `DataError` if it is neither. */
export function importApi(source: string, options: ImportOptions): Imported {
  const foreign = readDocument(source);
  const { root } = foreign;
  const schemas = new Schemas(foreign);
  const operations = operationsOf(foreign);
  const ids = declaredIds(operations, foreign);
  const read = operations.map((operation) => readOperation(operation, foreign, schemas, options));
  const named = schemas.named();
  const set = SchemaSet.of(named);
  const endpoints = read.map(({ operation, parameters, about, rest }, index) => {
    for (const parameter of parameters) dropBadDefault(parameter, set, foreign);
    const endpoint = present({ ...about, operationId: ids[index], ...inputsOf(parameters, operation), ...rest });
    return [`${operation.route.method} ${operation.route.path}`, endpoint];
  });

  const api = present({
    ...metadataOf(foreign, options.namespace),
    security: 'authenticated',
    ...settingsAt(root, [...shared, 'cache', 'mcp'], foreign, options.isUser),
    schemas: unlessEmpty(named),
    endpoints: unlessEmpty(Object.fromEntries(endpoints)),
  });
  loseSecuritySchemes(foreign);
  // The other components count only where they are used.
  const components = 'components definitions parameters responses securityDefinitions';
  foreign.loseOthers(root, `openapi swagger info tags paths x-ms-paths security consumes produces ${components}`);
  return {
    text: yamlText(api),
    endpoints: endpoints.length,
    schemas: Object.keys(named).length,
    losses: foreign.losses,
  };
}

function readOperation(operation: Operation, foreign: Foreign, schemas: Schemas, options: ImportOptions) {
  const { at, item, route } = operation;
  const known = 'summary description tags operationId deprecated parameters requestBody responses security';
  foreign.loseOthers(at, `${known} consumes produces`);
  loseSecurity(at, foreign);
  const isRead = route.method === 'GET' || route.method === 'HEAD';
  const written = writtenParameters(operation, foreign);
  const parameters = written.flatMap((entry) => readParameter(entry, operation, foreign, schemas) ?? []);

  function body(): Row | undefined {
    const given = foreign.follow(at.at('requestBody')) ?? upgradeBody(written, at, foreign);
    if (!given || foreign.isGenerated(given)) return undefined;
    return isRead ? foreign.lose('body', at) : bodyOf(given, foreign, schemas);
  }

  const inherited = (key: string) => textAt(at.at(key)) ?? textAt(item.at(key));
  const about = {
    summary: inherited('summary'),
    description: inherited('description'),
    tags: unlessEmpty(tagsAt(at.at('tags'))),
    deprecated: isTrue(at.at('deprecated')) || undefined,
  };
  const settings = settingsAt(at, isRead ? [...shared, 'cache'] : shared, foreign, options.isUser);
  const answers = options.examples === true && !settings.async;
  return {
    operation,
    parameters,
    about,
    rest: { body: body(), ...settings, ...responsesOf(at, foreign, schemas, answers) },
  };
}

const tagsAt = (at: Cursor) => [...new Set(at.items().flatMap((tag) => textAt(tag) ?? textAt(tag.at('name')) ?? []))];
