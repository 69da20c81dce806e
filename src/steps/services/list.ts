import type { Step } from '../../pipeline/step.ts';
import { email } from './email/email.ts';
import { http } from './http/http.ts';
import { sql } from './sql/sql.ts';

export const serviceSteps: readonly Step[] = [http, sql, email];
