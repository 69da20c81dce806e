import type * as z from 'zod';
import type { Limits } from '../values/limits.ts';

/** A pool or client that many runs share. It connects when first used, and again after a fault. */
export interface Connection {
  /** Called once no run holds it. */
  close(): Promise<void>;
}

export interface ConnectionContext {
  /** Its name in flow.config.yaml, for messages. */
  name: string;
  limits: Limits;
  /** Where a file named `<folder>/<path>` is on disk, as for a SQLite database. Throws if it leaves its folder. */
  locate(path: string): { location: string; isReadOnly: boolean; version?: string };
  /** This server's own address, and a token that has one of the built-in roles there. */
  self(role: string): { url: string; token: string };
}

export interface ConnectionKind<Live extends Connection = Connection, Spec extends z.ZodObject = z.ZodObject> {
  type: string;
  summary: string;
  /** Its settings, without `type`. */
  options: Spec;
  /** YAML for the reference: one entry of `connections`. */
  example: string;
  /** Returns at once. Its driver loads on first use. */
  open(options: z.output<Spec>, context: ConnectionContext): Live;
}

export function defineConnection<Live extends Connection, Spec extends z.ZodObject>(
  kind: ConnectionKind<Live, Spec>,
): ConnectionKind<Live> {
  return kind;
}
