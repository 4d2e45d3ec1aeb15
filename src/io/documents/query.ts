// MongoDB's query and update language, from mingo, extended to treat bigints as numbers.
import { Aggregator } from 'mingo/aggregator';
import { Context } from 'mingo/core';
import { Lazy, type Iterator } from 'mingo/lazy';
import * as accumulator from 'mingo/operators/accumulator';
import * as expression from 'mingo/operators/expression';
import * as pipeline from 'mingo/operators/pipeline';
import * as projection from 'mingo/operators/projection';
import * as query from 'mingo/operators/query';
import * as windowOperators from 'mingo/operators/window';
import { Query } from 'mingo/query';
import type { Options } from 'mingo/types';
import { updateOne } from 'mingo/updater';
import { compare, resolve } from 'mingo/util';
import { KindlingError } from '../../engine/core/common/errors.ts';
import { describeValue } from '../../engine/core/common/options.ts';
import type { Document, Selection } from './backend.ts';
import { isDocument, isNumeric, type Numeric } from './documents.ts';

type Operator = (selector: string, operand: unknown, options: Options) => (document: Document) => boolean;

export function valuesAt(document: Document, path: string): unknown[] {
  return [resolve(document, path, { unwrapArray: true })].flat();
}

function numericFormsOf(value: unknown): unknown[] {
  if (typeof value === 'bigint') return BigInt(Number(value)) === value ? [value, Number(value)] : [value];
  return Number.isInteger(value) ? [value, BigInt(value as number)] : [value];
}

function equality(plain: Operator, amongForms: Operator): Operator {
  return (selector, operand, options) =>
    isNumeric(operand) ? amongForms(selector, numericFormsOf(operand), options) : plain(selector, operand, options);
}

function membership(plain: Operator): Operator {
  return (selector, operand, options) =>
    plain(selector, Array.isArray(operand) ? operand.flatMap(numericFormsOf) : operand, options);
}

function range(plain: Operator, holds: (value: Numeric, bound: Numeric) => boolean): Operator {
  return (selector, operand, options) =>
    isNumeric(operand)
      ? (document) => valuesAt(document, selector).some((value) => isNumeric(value) && holds(value, operand))
      : plain(selector, operand, options);
}

function sortStage(documents: Iterator, sort: Document): Iterator {
  return documents.transform((all) => Lazy(sorted(all as Document[], sort as Record<string, 1 | -1>)));
}

/** mingo's arithmetic takes no bigints, so pipelines see those that fit a number as that number. */
function withPlainNumbers<T>(value: T): T {
  if (typeof value === 'bigint') return (Number.isSafeInteger(Number(value)) ? Number(value) : value) as T;
  if (Array.isArray(value)) return value.map(withPlainNumbers) as T;
  if (!isDocument(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, withPlainNumbers(field)])) as T;
}

const plain = query as unknown as Record<keyof typeof query, Operator>;

const context = Context.init({
  accumulator,
  expression,
  pipeline: { ...pipeline, $sort: sortStage as typeof pipeline.$sort },
  projection,
  window: windowOperators,
  query: {
    ...query,
    $eq: equality(plain.$eq, plain.$in),
    $ne: equality(plain.$ne, plain.$nin),
    $in: membership(plain.$in),
    $nin: membership(plain.$nin),
    $gt: range(plain.$gt, (value, bound) => value > bound),
    $gte: range(plain.$gte, (value, bound) => value >= bound),
    $lt: range(plain.$lt, (value, bound) => value < bound),
    $lte: range(plain.$lte, (value, bound) => value <= bound),
  },
});

/** mingo calls `JSON.stringify` on every filter, for a message that it may not need, and that throws at a bigint. */
function toleratingBigints<T>(work: () => T): T {
  if ('toJSON' in BigInt.prototype) return work();
  Object.defineProperty(BigInt.prototype, 'toJSON', { value: () => 0, configurable: true });
  try {
    return work();
  } finally {
    Reflect.deleteProperty(BigInt.prototype, 'toJSON');
  }
}

export function matcherOf(filter: Document): (document: Document) => boolean {
  const compiled = toleratingBigints(() => new Query(filter, { context }));
  return (document) => compiled.test(document);
}

function compareValues(a: unknown, b: unknown): number {
  if (isNumeric(a) && isNumeric(b)) return a < b ? -1 : a > b ? 1 : 0;
  return compare(typeof a === 'bigint' ? 0 : (a ?? null), typeof b === 'bigint' ? 0 : (b ?? null));
}

/** An array sorts by its least element in ascending order, and by its greatest in descending order. */
export function sorted(documents: Document[], sort: NonNullable<Selection['sort']>): Document[] {
  const fields = Object.entries(sort);
  const keyed = documents.map((document) => ({
    document,
    keys: fields.map(
      ([path, direction]) => valuesAt(document, path).sort((a, b) => direction * compareValues(a, b))[0],
    ),
  }));
  keyed.sort((a, b) =>
    fields.reduce((order, [, direction], i) => order || direction * compareValues(a.keys[i], b.keys[i]), 0),
  );
  return keyed.map(({ document }) => document);
}

/** May mutate `documents`. The filter is needed for the positional `$` of a projection. */
export function project(documents: Document[], filter: Document, fields: Document | undefined): Document[] {
  if (!fields) return documents;
  const isPositional = Object.keys(fields).some((path) => path.endsWith('$'));
  return toleratingBigints(() =>
    new Query(isPositional ? filter : {}, { context }).find<Document>(documents, fields).all(),
  );
}

export function aggregate(documents: Document[], stages: Document[], others: Map<string, Document[]>): Document[] {
  const collectionResolver = (name: string): Document[] => withPlainNumbers(others.get(name) ?? []);
  const aggregator = new Aggregator(withPlainNumbers(stages), { context, collectionResolver });
  return toleratingBigints(() => aggregator.run(withPlainNumbers(documents)));
}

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
