import type { Document } from '../backend.ts';
import { ACCUMULATORS, type Accumulator } from './accumulators.ts';
import { fail, lookUp, wrongValue } from './errors.ts';
import { compileExpression } from './expressions.ts';
import { asArguments, asArray, asInt32, asObject, asOperation, hasOperator, isConstant } from './operands.ts';
import { checkFieldName } from './paths.ts';
import type { Expression, Scope } from './scope.ts';
import { Multimap } from './sets.ts';
import type { StageOperator } from './stage.ts';
import { compare, rankOf } from './values.ts';

const COUNT = { count: { $sum: 1 } };

export function compileAccumulator(name: string, operand: unknown, scope: Scope): Accumulator {
  return lookUp('accumulator', ACCUMULATORS, name)(operand, (part) => compileExpression(part, scope), name);
}

function compileOutput(output: Document, scope: Scope): (_id: unknown, documents: Document[]) => Document {
  const fields = Object.entries(output).map(([field, spec]) => {
    checkFieldName(field);
    return [field, compileAccumulator(...asOperation(`The field "${field}" of a group`, spec), scope)] as const;
  });
  return (_id, documents) => ({
    _id,
    ...Object.fromEntries(fields.map(([field, accumulate]) => [field, accumulate(documents, _id) ?? null])),
  });
}

export function groupBy(documents: Document[], key: Expression): { value: unknown; items: Document[] }[] {
  const groups = new Multimap<Document>();
  for (const document of documents) groups.add(key(document) ?? null, document);
  return groups.groups();
}

function compileKey(name: string, spec: unknown, scope: Scope): Expression {
  const isComputed = hasOperator(spec) || (typeof spec === 'string' && spec.startsWith('$'));
  return isComputed ? compileExpression(spec, scope) : wrongValue(name, "a path such as '$year', or an operator", spec);
}

export const GROUP_STAGES: Record<string, StageOperator> = {
  $group(operand, { scope }, name) {
    const { _id, ...output } = asObject(name, operand);
    if (_id === undefined) fail('$group needs an _id. For one group of all the documents, make it null.');
    const [key, summarize] = [compileExpression(_id, scope), compileOutput(output, scope)];
    return (documents) => groupBy(documents, key).map(({ value, items }) => summarize(value, items));
  },
  $sortByCount(operand, { scope }, name) {
    const key = compileKey(name, operand, scope);
    return (documents) =>
      groupBy(documents, key)
        .map(({ value, items }) => ({ _id: value, count: items.length }))
        .sort((a, b) => b.count - a.count);
  },
  $bucket(operand, { scope }, name) {
    const fields = asArguments(name, operand, 'groupBy boundaries default? output?');
    const constant = (spec: unknown): unknown =>
      isConstant(spec) ? compileExpression(spec, scope)({}) : wrongValue(name, 'constant boundaries and default', spec);
    const [bounds, otherwise] = [asArray(name, fields.boundaries).map(constant), constant(fields.default)];
    if (
      bounds.length < 2 ||
      bounds.slice(1).some((bound, i) => rankOf(bound) !== rankOf(bounds[i]) || compare(bound, bounds[i]) <= 0)
    ) {
      wrongValue(name, 'two or more boundaries of one type, in ascending order', bounds);
    }
    const bucketOf = (value: unknown): unknown => bounds[bounds.findIndex((bound) => compare(value, bound) < 0) - 1];
    if ('default' in fields && bucketOf(otherwise) !== undefined)
      fail('The default of $bucket must lie outside its boundaries.');
    const [evaluate, summarize] = [
      compileKey(name, fields.groupBy, scope),
      compileOutput(asObject(name, fields.output ?? COUNT), scope),
    ];
    const key: Expression = (document) => {
      const value = evaluate(document);
      return (
        bucketOf(value) ??
        ('default' in fields ? otherwise : wrongValue(name, 'a default, or values within its boundaries', value))
      );
    };
    return (documents) =>
      groupBy(documents, key)
        .sort((a, b) => compare(a.value, b.value))
        .map(({ value, items }) => summarize(value, items));
  },
  $bucketAuto(operand, { scope }, name) {
    const fields = asArguments(name, operand, 'groupBy buckets output?');
    const count = asInt32(`The buckets of ${name}`, fields.buckets, 1);
    const [key, summarize] = [
      compileKey(name, fields.groupBy, scope),
      compileOutput(asObject(name, fields.output ?? COUNT), scope),
    ];
    return (documents) => {
      const size = Math.max(1, Math.round(documents.length / count));
      const buckets: Document[][] = [];
      for (const { items } of groupBy(documents, key).sort((a, b) => compare(a.value, b.value))) {
        if (buckets.length === 0 || (buckets.at(-1)!.length >= size && buckets.length < count)) buckets.push([]);
        for (const document of items) buckets.at(-1)!.push(document);
      }
      return buckets.map((items, i) => {
        const [min, max] = [items[0], buckets[i + 1]?.[0] ?? items.at(-1)].map((document) => key(document) ?? null);
        return summarize({ min, max }, items);
      });
    };
  },
};
