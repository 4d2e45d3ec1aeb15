import { updateOne } from 'mingo/updater';
import { resolve } from 'mingo/util';
import { KindlingError } from '../../engine/core/common/errors.ts';
import { describeValue } from '../../engine/core/common/options.ts';
import type { Document } from './backend.ts';
import { isDocument, isNumeric, type Numeric } from './documents.ts';
import { context, toleratingBigints } from './query.ts';

const LIST_OPERATORS = ['$push', '$addToSet', '$pop', '$pull', '$pullAll'];

const ARITHMETIC = new Map<string, (a: number, b: number) => number>([
  ['$inc', (a, b) => a + b],
  ['$mul', (a, b) => a * b],
  ['$max', (a, b) => (a > b ? a : b)],
  ['$min', (a, b) => (a < b ? a : b)],
]);

/** As in MongoDB, 64-bit integers stay exact among whole numbers, and become doubles among fractions. */
function calculate(operate: (a: number, b: number) => number, ...operands: Numeric[]): Numeric {
  const areWhole = operands.every((operand) => typeof operand === 'bigint' || Number.isInteger(operand));
  const [a, b] = operands.map((operand) => (areWhole ? BigInt(operand) : Number(operand))) as number[];
  return operate(a, b);
}

/**
 * mingo silently skips a field of the wrong type, and a bigint. This throws for the first, and computes the second as a
 * `$set`.
 */
function preparedForMingo(document: Document, update: Document): Document {
  const operators = new Map(Object.entries(update).map(([name, fields]) => [name, { ...(fields as Document) }]));
  const toSet = operators.get('$set') ?? {};
  for (const [name, fields] of operators) {
    if (!isDocument(update[name])) throw new KindlingError(`${name} takes an object of fields.`);
    for (const [path, operand] of Object.entries(fields)) {
      const current = path.includes('$') ? undefined : resolve(document, path);
      const needsNumber = name === '$inc' || name === '$mul';
      const isWrong = needsNumber ? !isNumeric(current) : LIST_OPERATORS.includes(name) && !Array.isArray(current);
      if (current !== undefined && isWrong) {
        const needed = needsNumber ? 'a number' : 'an array';
        throw new KindlingError(`${name} needs "${path}" to be ${needed}, but it is ${describeValue(current)}.`);
      }
      const [operate, start] = [ARITHMETIC.get(name), needsNumber ? (current ?? 0) : current];
      if (!operate || path.includes('$') || !isNumeric(start) || !isNumeric(operand)) continue;
      if (typeof start !== 'bigint' && typeof operand !== 'bigint') continue;
      toSet[path] = calculate(operate, start, operand);
      delete fields[path];
    }
  }
  return { ...Object.fromEntries(operators), $set: toSet };
}

/** May mutate `document`. The filter is needed for the positional `$` of an update. */
export function updated(
  document: Document,
  filter: Document,
  update: Document | Document[],
  arrayFilters?: Document[],
): Document {
  const documents = [document];
  const modifier = Array.isArray(update) ? update : preparedForMingo(document, update);
  toleratingBigints(() =>
    updateOne(documents, filter, modifier as never, { arrayFilters, cloneMode: 'deep' }, { context }),
  );
  return documents[0];
}
