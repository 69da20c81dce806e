import { Failure, type Globals } from './command.ts';

export interface JobsOptions extends Globals {
  status?: string[];
  workspace?: string;
  queue?: string;
  limit?: string | number;
  url?: string;
}

export async function jobs(_options: JobsOptions): Promise<void> {
  throw new Failure('there is no store');
}
