import { pipeline, Transform } from 'node:stream';
import type { Answer } from '../pipeline/answer.ts';
import { invalid } from '../values/data-error.ts';
import { describeErrors } from '../values/schema.ts';
import type { Row, Value } from '../values/value.ts';
import type { DeclaredResponse, Endpoint } from './endpoint.ts';
import { itemsOf } from './from-text.ts';

/** The entry of `responses` that covers a status. */
export function declaredFor({ responses }: Endpoint, status: number): DeclaredResponse | undefined {
  if (responses.length === 0) return undefined;
  const find = (key: string) => responses.find((response) => response.status === key);
  return find(String(status)) ?? find(`${Math.floor(status / 100)}XX`) ?? find('default');
}

/** Gives a function that passes on an answer that matches its declared schema, and throws otherwise. */
export function responseChecker(endpoint: Endpoint): (answer: Answer) => Answer {
  const { schemas } = endpoint;
  return (answer) => {
    const { status, content } = answer;
    const schema = declaredFor(endpoint, status)?.schema;
    if (schema === undefined) return answer;

    function verify(against: typeof schema, value: Value, root: string): void {
      const errors = against !== undefined && schemas.validator(against)(value, root);
      if (errors) throw invalid(`the ${status} answer does not match its schema: ${describeErrors(errors)}`);
    }
    if (!content || !('batches' in content)) {
      verify(schema, !content ? null : 'value' in content ? content.value : [...content.rows], 'body');
      return answer;
    }

    const items = itemsOf(schema, schemas) ?? schema;
    let count = 0;
    const checked = new Transform({
      objectMode: true,
      highWaterMark: 1,
      transform(rows: Row[], _, done) {
        try {
          for (const row of rows) verify(items, row, `body[${count++}]`);
          done(null, rows);
        } catch (error) {
          done(error instanceof Error ? error : undefined);
        }
      },
    });
    // An error reaches the reader through the stream that `pipeline` destroys.
    return { ...answer, content: { batches: pipeline(content.batches, checked, () => {}) } };
  };
}
