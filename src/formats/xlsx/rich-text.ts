import { fromHexEscapes } from '../xml/escapes.ts';

/** Joins the runs of a shared or inline string, without the phonetic guides that Japanese text has. */
export class RichText {
  #text = '';
  #inText = false;
  #inGuide = false;

  open(name: string): void {
    if (name === 'rPh') this.#inGuide = true;
    this.#inText = name === 't' && !this.#inGuide;
  }

  add(text: string): void {
    if (this.#inText) this.#text += text;
  }

  close(name: string): void {
    if (name === 'rPh') this.#inGuide = false;
    this.#inText = false;
  }

  take(): string {
    const text = fromHexEscapes(this.#text);
    this.#text = '';
    return text;
  }
}
