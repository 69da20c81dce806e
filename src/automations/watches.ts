import { messageOf } from '../values/data-error.ts';
import type { Trigger } from './automation.ts';
import type { Watch } from './trigger.ts';
import { Turns } from './turns.ts';

const WATCH_AGAIN = 1000;

export interface Wanted {
  trigger: Trigger;
  watch(signal: AbortSignal): Watch;
}

/** Keeps the wanted triggers watching. One whose options stay the same is left alone. */
export class Watches {
  readonly #running = new Map<string, { form: string; stopper: AbortController }>();
  readonly #turns = new Turns();

  /** From this call on, a watch that is no longer wanted fires nothing. Its successor starts once it has ended. */
  reconcile(wanted: ReadonlyMap<string, Wanted>): void {
    for (const [id, { form, stopper }] of this.#running) {
      if (wanted.get(id)?.trigger.form === form) continue;
      stopper.abort();
      this.#running.delete(id);
    }
    for (const [id, { trigger, watch }] of wanted) {
      if (this.#running.has(id)) continue;
      const stopper = new AbortController();
      const given = watch(stopper.signal);
      this.#running.set(id, { form: trigger.form, stopper });
      void this.#turns.take(id, () => keepWatching(trigger, given));
    }
  }

  stop(): Promise<void> {
    this.reconcile(new Map());
    return this.#turns.idle();
  }
}

async function keepWatching(trigger: Trigger, watch: Watch): Promise<void> {
  const { signal, log, clock } = watch;
  let lastFault: string | undefined;
  while (!signal.aborted) {
    try {
      await trigger.watch?.(watch);
    } catch (error) {
      const fault = messageOf(error);
      if (fault !== lastFault && !signal.aborted) log.write('error', `${fault}; it keeps trying`);
      lastFault = fault;
    }
    await clock.sleep(WATCH_AGAIN, signal);
  }
}
