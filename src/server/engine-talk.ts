import type { JobContext } from '../jobs/job.ts';
import type { Emitted } from '../pipeline/run.ts';
import type { SelfAccess } from '../runtime/local-server.ts';
import type { StoredRevision } from '../store/store.ts';

// What the server and its engines tell each other, besides jobs and their reports. Both are of one build, so each
// side trusts the other's types.

export interface Greeting {
  storeFolder: string;
  environment: string | undefined;
  self: SelfAccess;
}

export interface Answers {
  revision(id: string): Promise<{ stored: StoredRevision | undefined; root: string }>;
  /** What a workspace remembers, as JSON. */
  state(workspace: string): Promise<string | undefined>;
  /** The messages that inline steps read, as JSON. It is asked with `<run> <message> <action>`. */
  messages(task: string): Promise<string>;
}

export function ask<Topic extends keyof Answers>(context: JobContext, topic: Topic, subject: string) {
  return context.ask([topic, subject]) as ReturnType<Answers[Topic]>;
}

export function answering(answers: Answers): (question: unknown) => Promise<unknown> {
  return (question) => {
    const [topic, subject] = question as [keyof Answers, string];
    return answers[topic](subject);
  };
}

/** `Report.effects`, as JSON. */
export type Effects = {
  /** What each workspace now remembers. */
  states?: Record<string, string>;
  /** In an automation: the messages of a job that succeeded, or why it failed. */
  emitted?: Emitted;
  error?: { code: string; message: string; step: string | null };
};
