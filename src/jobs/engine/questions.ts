import { DataError } from '../../values/data-error.ts';
import type { FromEngine, Refusal } from '../protocol.ts';

/** What jobs have asked the server, until it answers. */
export class Questions {
  readonly #send: (message: FromEngine) => void;
  readonly #open = new Map<number, { resolve(answer: unknown): void; reject(error: Error): void }>();
  #count = 0;

  constructor(send: (message: FromEngine) => void) {
    this.#send = send;
  }

  ask(question: unknown): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const number = ++this.#count;
      this.#send({ type: 'question', number, question });
      this.#open.set(number, { resolve, reject });
    });
  }

  settle(number: number, answer: unknown, refusal: Refusal | undefined): void {
    const asker = this.#open.get(number);
    this.#open.delete(number);
    if (!refusal) asker?.resolve(answer);
    else if (refusal.code) asker?.reject(new DataError(refusal.code, refusal.message, refusal.disclosure));
    else asker?.reject(new Error(refusal.message));
  }
}
