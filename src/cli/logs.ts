import { Failure, type Globals } from './command.ts';

export interface LogsOptions extends Globals {
  api?: string[];
  follow?: boolean;
  url?: string;
}

export async function logs(_options: LogsOptions, _id?: string | number): Promise<void> {
  throw new Failure('there is no store');
}
