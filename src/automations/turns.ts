/** Lets work on one key take turns. */
export class Turns {
  readonly #last = new Map<string, Promise<unknown>>();

  take<T>(key: string, work: () => Promise<T>): Promise<T> {
    const result = (this.#last.get(key) ?? Promise.resolve()).then(work);
    const leave = () => this.#last.get(key) === turn && this.#last.delete(key);
    const turn: Promise<unknown> = result.then(leave, leave);
    this.#last.set(key, turn);
    return result;
  }

  /** Resolves once the work that has been asked for so far has ended. */
  async idle(): Promise<void> {
    await Promise.all(this.#last.values());
  }
}
