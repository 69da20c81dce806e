import type { Run } from '../../../pipeline/run.ts';
import { DataError } from '../../../values/data-error.ts';
import { savepointOn, type Unit } from './unit.ts';

interface Call {
  run: Run;
  unit: Unit;
  state: 'running' | 'succeeded' | 'failed';
}

/** Several transactions of one run stage on the same called run, and each needs a target of its own. */
let calls = 0;

/** The transaction of an outermost run. Each run that it calls is under a savepoint, since its failure may be caught. */
export class Transaction {
  readonly #whole: Unit;
  /** Innermost last. One that has ended is settled before the next statement. */
  readonly #calls: Call[] = [];

  constructor(whole: Unit) {
    this.#whole = whole;
  }

  /** A savepoint for one piece of the run's work. */
  async enter(run: Run): Promise<Unit> {
    await this.#settle();
    await this.#mark(run);
    return savepointOn(this.#whole.lease, 'record', run.deadline.signal);
  }

  async commit(): Promise<void> {
    try {
      await this.#settle();
      await this.#whole.keep();
    } catch (error) {
      await this.#whole.undo();
      throw error;
    }
  }

  rollBack(): Promise<void> {
    return this.#whole.undo();
  }

  async #mark(run: Run): Promise<void> {
    const { parent } = run.request;
    if (!parent || this.#calls.some((call) => call.run === run)) return;
    await this.#mark(parent);
    const unit = await savepointOn(this.#whole.lease, `call_${this.#calls.length}`, run.deadline.signal);
    const call: Call = { run, unit, state: 'running' };
    this.#calls.push(call);
    run.stage(`savepoint ${++calls}`, outcomeOf(call));
    run.onEnd(() => {
      if (call.state === 'running') call.state = 'succeeded';
    });
  }

  async #settle(): Promise<void> {
    for (let call = this.#calls.at(-1); call && call.state !== 'running'; call = this.#calls.at(-1)) {
      this.#calls.pop();
      await (call.state === 'failed' ? call.unit.undo() : call.unit.keep());
    }
    // A failed call below a running one cannot be undone by itself.
    if (this.#calls.some(({ state }) => state === 'failed')) this.#whole.lease.destroy();
    if (!this.#whole.lease.isAlive)
      throw new DataError('unavailable', 'the transaction was lost, and nothing of it is kept');
  }
}

/** The outermost run keeps this to its end, so it holds the call weakly. */
function outcomeOf(call: Call) {
  const reference = new WeakRef(call);
  return {
    async commit() {},
    async discard() {
      const call = reference.deref();
      if (call?.state === 'running') call.state = 'failed';
    },
  };
}
