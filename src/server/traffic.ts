import type { ServerResponse } from 'node:http';

/** Knows which requests are under way, so that a shutdown can wait for them. */
export class Traffic {
  isDraining = false;
  #cohort: { open: number; onIdle?: () => void } = { open: 0 };

  /** For a request that is not answered at once. */
  track(outgoing: ServerResponse): void {
    if (outgoing.destroyed) return;
    const cohort = this.#cohort;
    cohort.open++;
    outgoing.on('close', () => --cohort.open === 0 && cohort.onIdle?.());
    outgoing.on('timeout', dropIfStalled);
  }

  /** Resolves when the requests that are under way now have ended. Later ones cannot prolong the wait. */
  drain(): Promise<void> {
    this.isDraining = true;
    const cohort = this.#cohort;
    this.#cohort = { open: 0 };
    return new Promise((resolve) => (cohort.open === 0 ? resolve() : Object.assign(cohort, { onIdle: resolve })));
  }
}

/** A silent socket is the client's fault only if the client is what the server waits for. */
function dropIfStalled(this: ServerResponse): void {
  if (!this.req.complete || this.writableLength > 0) this.destroy();
}
