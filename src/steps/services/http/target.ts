import type { Scope } from '../../../expression/scope.ts';
import { shortFor } from '../../../pipeline/specs.ts';
import type { Linker } from '../../../pipeline/step.ts';
import type { Row, Value } from '../../../values/value.ts';
import { compilePieces } from '../pieces.ts';
import type { HttpOptions } from './options.ts';
import { absolute, fillUrl, resolveUrl } from './url.ts';

/** Where a step's requests go, by `url` or by an OpenAPI operation. */
export interface Target {
  method: string;
  /** The origin that the author wrote out, if there is one. */
  home: URL | undefined;
  /** The body's media type, unless the step names one. */
  contentType?: string | undefined;
  locate(scope: Scope, row: Row, base: URL | undefined): { url: URL; headers: [string, Value][] };
}

export function compileUrl({ url = '', method, body, connection, allow }: HttpOptions, linker: Linker): Target {
  const at = shortFor(linker.at, 'url');
  const pieces = compilePieces(at.holding(url), linker.rowNames);
  const start = typeof pieces[0] === 'string' ? pieces[0] : '';
  const isLiteral = pieces.every((piece) => typeof piece === 'string');
  const origin = (isLiteral ? /^https?:\/\/[^/?#]*/i : /^https?:\/\/[^/?#]*(?=[/?#])/i).exec(start)?.[0];
  const home = origin !== undefined && URL.canParse(origin) ? new URL(origin) : undefined;
  const isComputed = origin === undefined && !isLiteral && (absolute.test(start) || (start === '' && !connection));

  if (home?.username) at.error('credentials belong in a connection, not in a URL');
  else if (isComputed && allow.length === 0) {
    at.error('the host is computed; list the hosts that it may be under "allow", or use a connection');
  } else if (!home && !isComputed && (!connection || /^[\w+.-]+:\/\//.test(start))) {
    at.error(
      url === ''
        ? '"url" is missing'
        : 'expected a URL such as https://example.com/items, or a path and a "connection"',
    );
  }

  return {
    method: method ?? (body === undefined ? 'GET' : 'POST'),
    home,
    locate(scope, row, base) {
      const parts = pieces.map((piece) => (typeof piece === 'string' ? piece : { value: piece.evaluate(scope, row) }));
      return { url: resolveUrl(fillUrl(parts, allow.length > 0), base), headers: [] };
    },
  };
}
