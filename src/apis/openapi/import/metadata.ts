import * as z from 'zod';
import type { Cursor } from '../../../source/cursor.ts';
import type { Row, Value } from '../../../values/value.ts';
import { present, SETTING, unlessEmpty } from '../document.ts';
import { type Foreign, itemsAt, textAt } from './foreign.ts';

const forms: Readonly<Record<string, z.ZodType>> = { url: z.url(), email: z.email() };

/** What an API file says of itself, from `info` and `tags`. */
export function metadataOf(foreign: Foreign, namespace: string): Row {
  function texts(at: Cursor, names: string): Row {
    foreign.loseOthers(at, names);
    const entries = names.split(' ').map((name) => {
      const text = textAt(at.at(name));
      const isBad = text !== undefined && forms[name]?.safeParse(text).success === false;
      return [name, isBad ? foreign.lose('malformed', at.at(name), text) : text];
    });
    return present(Object.fromEntries(entries));
  }

  const info = foreign.root.at('info');
  const {
    title = namespace,
    version = '1.0.0',
    ...about
  } = texts(info, 'title version summary description contact license');
  const terms = info.at('license');
  const license = texts(terms, textAt(terms.at('identifier')) ? 'name identifier' : 'name url');
  if (license.name === undefined && unlessEmpty(license)) foreign.lose('malformed', terms, 'it has no name');
  const tags = itemsAt(foreign.root.at('tags')).flatMap((at): [Value, Value][] => {
    const { name = textAt(at), description } = texts(at, 'name description');
    if (name === undefined) return foreign.lose('malformed', at) ?? [];
    return [[name, description === undefined ? name : { name, description }]];
  });
  return present({
    title,
    version,
    summary: about.summary,
    description: about.description,
    owner: textAt(info.at(`${SETTING}owner`)),
    contact: unlessEmpty(texts(info.at('contact'), 'name url email')),
    license: license.name === undefined ? undefined : license,
    tags: unlessEmpty([...new Map(tags).values()]),
  });
}
