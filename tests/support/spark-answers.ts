import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';

export const SQL_FIXTURES = fileURLToPath(new URL('../fixtures/sql/', import.meta.url));

const linesOf = (path: string) => readFileSync(path, 'utf8').trimEnd().split('\n');

/** What `record.py` wrote, by query. */
export function readAnswers(path = `${SQL_FIXTURES}answers.jsonl`) {
  return new Map(
    linesOf(path)
      .map((line) => JSON.parse(line))
      .map((answer) => [answer.query, answer]),
  );
}

export function readQueries() {
  return readdirSync(`${SQL_FIXTURES}queries`).map((file) => ({
    file,
    queries: linesOf(`${SQL_FIXTURES}queries/${file}`),
  }));
}

/** Whether the query itself, and not just a window or a subquery in it, is ordered. */
export function isOrdered(query: string) {
  let outer = query;
  while (/\([^()]*\)/.test(outer)) outer = outer.replace(/\([^()]*\)/g, '');
  return /ORDER BY|\.orderBy/.test(outer);
}

const sortKey = (row) =>
  JSON.stringify(row, (_, value) => (typeof value === 'number' ? Number(value.toPrecision(8)) : value));

/** `expected` in place of each number that is within rounding of it, so that a failure shows only real differences. */
function snapped(actual, expected) {
  if (typeof actual === 'number' && typeof expected === 'number') {
    const tolerance = Number.isSafeInteger(actual) && Number.isSafeInteger(expected) ? 0 : 1e-9 * Math.abs(expected);
    return Math.abs(actual - expected) <= tolerance ? expected : actual;
  }
  if (typeof actual !== 'object' || !actual || !expected) return actual;
  if (Array.isArray(actual)) return actual.map((item, i) => snapped(item, expected[i]));
  return Object.fromEntries(Object.entries(actual).map(([key, item]) => [key, snapped(item, expected[key])]));
}

export function expectSameRows(query: string, actual: unknown[][], expected: unknown[][]) {
  const arranged = (rows) => (isOrdered(query) ? rows : rows.toSorted((a, b) => (sortKey(a) < sortKey(b) ? -1 : 1)));
  expect(snapped(arranged(actual), arranged(expected))).toEqual(arranged(expected));
}
