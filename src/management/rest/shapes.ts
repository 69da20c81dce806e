import * as z from 'zod';

// What the calls of every subject share. Typed clients need integers, and times that are RFC 3339 or null.

const USUAL_PAGE = 100;
const LONGEST_PAGE = 1000;

export const time = z.string().meta({ format: 'date-time' });

export const timeOf = (instant: number | null | undefined) =>
  typeof instant === 'number' ? new Date(instant).toISOString() : null;

export const errorShape = z
  .object({
    message: z.string(),
    details: z.record(z.string(), z.string()).describe('What is wrong with each field, by its name.'),
  })
  .meta({ id: 'Error' });

export const paging = {
  limit: z
    .int()
    .min(-1)
    .default(USUAL_PAGE)
    .transform((limit) => (limit < 0 ? LONGEST_PAGE : Math.min(limit, LONGEST_PAGE)))
    .describe(`The most items to give. More than ${LONGEST_PAGE}, or -1, counts as ${LONGEST_PAGE}.`),
  offset: z
    .int()
    .min(-1)
    .default(0)
    .transform((offset) => Math.max(offset, 0))
    .describe('The number of items to skip.'),
};

export function listOf<Item extends z.ZodType>(item: Item) {
  return z.object({
    items: z.array(item),
    totalCount: z.int().describe('The number of items on all pages together.'),
    limit: z.int(),
    offset: z.int(),
  });
}

export function pageOf<Item>(all: readonly Item[], { limit, offset }: { limit: number; offset: number }) {
  return { items: all.slice(offset, offset + limit), totalCount: all.length, limit, offset };
}
