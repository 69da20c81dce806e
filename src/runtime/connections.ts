import type { Connection, ConnectionKind } from '../connections/connection.ts';
import type { Settings } from '../project/config-spec.ts';
import { invalid } from '../values/data-error.ts';

export class Connections {
  lease<Live extends Connection>(
    name: string,
    _kinds: readonly ConnectionKind<Live>[],
    _settings: Settings,
  ): { connection: Live; release(): void } {
    throw invalid(`there is no connection "${name}"`);
  }
}
