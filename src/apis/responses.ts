import { pipeline, Transform } from 'node:stream';
import type { Answer } from '../pipeline/answer.ts';
import { invalid } from '../values/data-error.ts';
import { describeErrors, type Validator } from '../values/schema.ts';
import type { Row, Value } from '../values/value.ts';
import type { DeclaredResponse, Endpoint } from './endpoint.ts';
import { itemsOf, typesOf } from './from-text.ts';
import { essence, kindOf } from './media-type.ts';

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
    const { schema, contentType } = declaredFor(endpoint, status) ?? {};
    if (schema === undefined) return answer;

    function verify(validate: Validator, value: Value, root: string): void {
      const errors = validate(value, root);
      if (errors) throw invalid(`the ${status} answer does not match its schema: ${describeErrors(errors)}`);
    }
    if (!content || 'value' in content) {
      verify(schemas.validator(schema), content ? content.value : null, 'body');
      return answer;
    }

    // A table's schema describes a row, or the list of them, or only says that the table is text.
    const isTable = contentType?.every((type) => kindOf(essence(type)) !== 'json');
    const types = typesOf(schema, schemas);
    const items = schemas.validator(itemsOf(schema, schemas) ?? (isTable && !types.includes('string') ? schema : true));
    if ('rows' in content) {
      if (!isTable) verify(schemas.validator(schema), [...content.rows], 'body');
      else for (const [index, row] of content.rows.entries()) verify(items, row, `body[${index}]`);
      return answer;
    }
    // Of a list that is streamed, only its type and its items can be checked.
    if (!isTable && types.length > 0) verify(schemas.validator({ type: [...new Set(types)] }), [], 'body');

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
