import type { Cursor } from '../../../source/cursor.ts';
import { isRow, type Row } from '../../../values/value.ts';
import { apiOutline } from '../../spec.ts';
import { GENERATED, present, SETTING } from '../document.ts';
import { dataAt, type Foreign, itemsAt } from './foreign.ts';

export type SettingName = 'security' | 'cache' | 'async' | 'timeout' | 'rateLimit' | 'mcp';

/** The settings that an export wrote here. Nothing that a document says makes an endpoint public. */
export function settingsAt(
  at: Cursor,
  names: readonly SettingName[],
  foreign: Foreign,
  isUser: (name: string) => boolean,
): Row {
  const valid = (name: SettingName) => {
    const entry = at.at(SETTING + name);
    return apiOutline.shape[name].safeParse(entry.value).success ? dataAt(entry) : foreign.lose('malformed', entry);
  };
  const settings = present(Object.fromEntries(names.map((name) => [name, valid(name)])));
  const { security } = settings;
  if (security === 'public') delete settings.security;
  if (isRow(security) && Array.isArray(security.users) && !security.users.map(String).every(isUser)) {
    foreign.lose('security', at.at(`${SETTING}security`, 'users'), 'not all are users of this project');
    settings.security = {
      roles: Array.isArray(security.roles) && security.roles.length > 0 ? security.roles : ['admin'],
    };
  }
  return settings;
}

const schemesOf = ({ root, isSwagger }: Foreign) =>
  isSwagger ? root.at('securityDefinitions') : root.at('components', 'securitySchemes');

export function loseSecuritySchemes(foreign: Foreign): void {
  for (const [, at] of schemesOf(foreign).entries()) if (at.at(GENERATED).value !== true) foreign.lose('security', at);
}

export function loseSecurity(operation: Cursor, foreign: Foreign): void {
  const own = operation.at('security');
  const choices = itemsAt(own.value === undefined ? foreign.root.at('security') : own);
  if (choices.length === 0 || choices.some((choice) => choice.keys().length === 0)) foreign.lose('public', operation);
  const scopes = choices.flatMap((choice) => choice.entries().flatMap(([, listed]) => itemsAt(listed)));
  if (scopes.length > 0) foreign.lose('security', operation, [...new Set(scopes.map(({ value }) => value))].join(' '));
}
