import type { Document } from '../backend.ts';
import { fail, lookUp, wrongValue } from './errors.ts';
import { compileExpression } from './expressions.ts';
import { compileFilter } from './filter.ts';
import { GROUP_STAGES } from './groups.ts';
import { JOIN_STAGES } from './joins.ts';
import { asArguments, asArray, asInteger, asObject, asOperation, asText } from './operands.ts';
import { checkFieldName, getNested, setField, splitPath, withNested } from './paths.ts';
import { compileAddFields, compileProject, compileUnset, type Projection } from './projection.ts';
import { systemScope, type Scope } from './scope.ts';
import { compileSort } from './sort.ts';
import type { Stage, StageContext, StageOperator } from './stage.ts';
import { isNullish, isObject } from './values.ts';
import { fill, setWindowFields } from './windows.ts';

type Reshaping = (operand: unknown, scope: Scope, name: string) => Projection;

const addFields: Reshaping = (operand, scope, name) => compileAddFields(asObject(name, operand), scope);

const replaceWith: Reshaping = (operand, scope, name) => {
  const evaluate = compileExpression(operand, scope);
  return (document) => asObject(name, evaluate(document));
};

function nonEmpty<T extends object>(name: string, fields: T): T {
  return Object.keys(fields).length > 0 ? fields : fail(`${name} needs at least one field.`);
}

/** The stages that make one document of each, which are those that an update may use. */
const RESHAPING_STAGES: Record<string, Reshaping> = {
  $addFields: addFields,
  $set: addFields,
  $project: (operand, scope, name) => compileProject(nonEmpty(name, asObject(name, operand)), scope),
  $unset: (operand, _scope, name) => compileUnset(nonEmpty(name, [operand].flat()).map((path) => asText(name, path))),
  $replaceWith: replaceWith,
  $replaceRoot: (operand, scope, name) => replaceWith(asArguments(name, operand, 'newRoot').newRoot, scope, name),
};

function forEach(reshaping: Reshaping): StageOperator {
  return (operand, { scope }, name) => {
    const reshape = reshaping(operand, scope, name);
    return (documents) => documents.map((document) => reshape(document));
  };
}

const unwind: StageOperator = (operand, _context, name) => {
  const fields =
    typeof operand === 'string'
      ? { path: operand }
      : asArguments(name, operand, 'path includeArrayIndex? preserveNullAndEmptyArrays?');
  const { includeArrayIndex, preserveNullAndEmptyArrays: preserves = false } = fields;
  if (typeof preserves !== 'boolean') wrongValue('preserveNullAndEmptyArrays', 'true or false', preserves);
  const reference = asText(name, fields.path);
  const path = reference.startsWith('$')
    ? splitPath(reference.slice(1))
    : wrongValue(name, `a path such as '$${reference}'`, reference);
  const indexPath = includeArrayIndex !== undefined && splitPath(asText(name, includeArrayIndex));
  const indexed = (document: Document, index: bigint | null): Document =>
    indexPath ? withNested(document, indexPath, index) : document;
  return (documents) =>
    documents.flatMap((document) => {
      const value = getNested(document, path);
      if (!Array.isArray(value)) return preserves || !isNullish(value) ? [indexed(document, null)] : [];
      if (value.length === 0) return preserves ? [indexed(withNested(document, path, undefined), null)] : [];
      return value.map((element, i) => indexed(withNested(document, path, element), BigInt(i)));
    });
};

const redact: StageOperator = (operand, { scope }, name) => {
  let whole: Document;
  // At each level `$field` is of the embedded document, while `$$ROOT` stays the whole one.
  const evaluate = compileExpression(operand, {
    ...scope,
    ROOT: () => whole,
    KEEP: () => 'keep',
    PRUNE: () => 'prune',
    DESCEND: () => 'descend',
  });
  const visit = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(visit).filter((element) => element !== undefined);
    if (!isObject(value)) return value;
    const verdict = evaluate(value);
    if (verdict === 'keep') return value;
    if (verdict === 'prune') return undefined;
    if (verdict !== 'descend') wrongValue(name, '$$KEEP, $$PRUNE or $$DESCEND', verdict);
    const kept: Document = {};
    for (const [field, part] of Object.entries(value)) setField(kept, field, visit(part));
    return kept;
  };
  return (documents) => documents.map((document) => visit((whole = document))).filter(isObject);
};

export const STAGES: Record<string, StageOperator> = {
  $match(operand, { scope }, name) {
    const matches = compileFilter(asObject(name, operand), scope);
    return (documents) => documents.filter((document) => matches(document));
  },
  ...Object.fromEntries(Object.entries(RESHAPING_STAGES).map(([name, reshaping]) => [name, forEach(reshaping)])),
  ...GROUP_STAGES,
  ...JOIN_STAGES,
  $unwind: unwind,
  $redact: redact,
  $setWindowFields: setWindowFields,
  $fill: fill,
  $sort: (operand, _context, name) => compileSort(name, operand),
  $skip(operand, _context, name) {
    const count = asInteger(name, operand, 0);
    return (documents) => documents.slice(count);
  },
  $limit(operand, _context, name) {
    const count = asInteger(name, operand, 1);
    return (documents) => documents.slice(0, count);
  },
  $count(operand, _context, name) {
    const field = asText(name, operand);
    checkFieldName(field);
    return (documents) => (documents.length > 0 ? [{ [field]: documents.length }] : []);
  },
  $sample(operand, _context, name) {
    const size = asInteger(name, asArguments(name, operand, 'size').size, 0);
    return (documents) =>
      documents
        .map((document) => ({ document, key: Math.random() }))
        .sort((a, b) => a.key - b.key)
        .slice(0, size)
        .map(({ document }) => document);
  },
  $facet(operand, context, name) {
    const facets = Object.entries(nonEmpty(name, asObject(name, operand))).map(([field, stages]) => {
      checkFieldName(field);
      const run = context.compilePipeline(stages, context.scope);
      if ((stages as Document[]).some((stage) => '$facet' in stage)) fail('A $facet cannot hold another.');
      return [field, run] as const;
    });
    return (documents) => [Object.fromEntries(facets.map(([field, run]) => [field, run(documents)]))];
  },
};

/** Checks the whole pipeline before any of it runs. */
export function compilePipeline(pipeline: Document[], collection: StageContext['collection']): Stage {
  const compile: StageContext['compilePipeline'] = (specs, scope) => {
    const stages = asArray('A pipeline', specs).map((spec) => {
      const [name, operand] = asOperation('Each stage of a pipeline', spec);
      return lookUp('stage', STAGES, name)(operand, { scope, collection, compilePipeline: compile }, name);
    });
    return (documents) => stages.reduce((input, stage) => stage(input), documents);
  };
  return compile(pipeline, systemScope());
}

export function compileUpdatePipeline(pipeline: Document[]): Projection {
  const scope = systemScope();
  const stages = pipeline.map((spec) => {
    const [name, operand] = asOperation('Each stage of a pipeline', spec);
    return lookUp('stage of an update', RESHAPING_STAGES, name)(operand, scope, name);
  });
  return (document) => stages.reduce((input, reshape) => reshape(input), document);
}
