import type { Document } from '../backend.ts';
import { fail } from './errors.ts';
import { compileExpression } from './expressions.ts';
import { compileFilter } from './filter.ts';
import { asArguments, asInteger, asObject, asText } from './operands.ts';
import { someAt, splitPath, valuesAt, withNested } from './paths.ts';
import { declareVariables, type Scope } from './scope.ts';
import { Multimap } from './sets.ts';
import type { StageContext, StageOperator } from './stage.ts';
import { isObject } from './values.ts';

/** Finds, in their own order, the documents that `{ [path]: { $in: values } }` would. A missing field counts as `missing`. */
function indexBy(documents: Document[], path: string[], missing: null | undefined): (values: unknown[]) => Document[] {
  const index = new Multimap<number>();
  documents.forEach((document, i) =>
    someAt(document, path, true, (value = missing) => {
      index.add(value, i);
      return false;
    }),
  );
  return (values) =>
    [...new Set(values.flatMap((value) => index.get(value)))].sort((a, b) => a - b).map((i) => documents[i]);
}

/** Finds the documents that a join may give for one of its input. */
type Candidates = (foreign: Document[]) => (local: Document) => Document[];

function byFields(localField: unknown, foreignField: unknown): Candidates {
  const [localPath, foreignPath] = [localField, foreignField].map((path) =>
    splitPath(asText('A field of $lookup', path)),
  );
  return (foreign) => {
    const find = indexBy(foreign, foreignPath, null);
    return (local) => {
      const values = valuesAt(local, localPath);
      return find(values.length > 0 ? values : [null]);
    };
  };
}

/** Hashes a pipeline that starts by matching `$eq: ['$field', '$$variable']`, which would otherwise take quadratic time. */
function byVariable([first]: Document[], variables: Scope, scope: Scope): Candidates {
  const condition = isObject(first?.$match) ? first.$match.$expr : undefined;
  const isField = (part: unknown): boolean => typeof part === 'string' && /^\$[^$]/.test(part);
  const isVariable = (part: unknown): boolean =>
    typeof part === 'string' && part.startsWith('$$') && Object.hasOwn(variables, part.slice(2).split('.')[0]);
  const sides = [isObject(condition) && (condition.$and ?? condition)]
    .flat()
    .map((part) => (isObject(part) && Array.isArray(part.$eq) ? (part.$eq as unknown[]) : []))
    .find((pair) => pair.some(isField) && pair.some(isVariable));
  if (!sides) return (foreign) => () => foreign;
  const [field, variable] = [isField, isVariable].map((isSide) => compileExpression(sides.find(isSide), scope));
  return (foreign) => {
    const index = new Multimap<Document>();
    for (const document of foreign) index.add(field(document), document);
    return (local) => index.get(variable(local));
  };
}

function sourceOf(name: string, collection: unknown, context: StageContext): () => Document[] {
  return context.collection(asText(`The collection of ${name}`, collection));
}

export const JOIN_STAGES: Record<string, StageOperator> = {
  $lookup(operand, context, name) {
    const fields = asArguments(name, operand, 'from as localField? foreignField? let? pipeline?');
    const hasFields = 'localField' in fields || 'foreignField' in fields;
    if (!('pipeline' in fields) && (!hasFields || 'let' in fields))
      fail('$lookup needs a pipeline, or else a localField and a foreignField and no let.');
    const [source, target] = [sourceOf(name, fields.from, context), splitPath(asText(name, fields.as))];
    const variables = declareVariables(asObject(name, fields.let ?? {}), (part) =>
      compileExpression(part, context.scope),
    );
    const scope = { ...context.scope, ...variables.scope };
    const run = context.compilePipeline(fields.pipeline ?? [], scope);
    const candidates = hasFields
      ? byFields(fields.localField, fields.foreignField)
      : byVariable(fields.pipeline as Document[], variables.scope, scope);
    const isCorrelated = hasFields || 'let' in fields;
    return (documents) => {
      const find = candidates(source());
      let joined: Document[] | undefined;
      return documents.map((document) => {
        variables.bind(document);
        if (isCorrelated || !joined) joined = run(find(document));
        return withNested(document, target, joined);
      });
    };
  },
  $graphLookup(operand, context, name) {
    const fields = asArguments(
      name,
      operand,
      'from startWith connectFromField connectToField as maxDepth? depthField? restrictSearchWithMatch?',
    );
    const pathOf = (field: string): string[] => splitPath(asText(`The ${field} of ${name}`, fields[field]));
    const [from, to, target] = ['connectFromField', 'connectToField', 'as'].map(pathOf);
    const depthPath = 'depthField' in fields && pathOf('depthField');
    const maxDepth = 'maxDepth' in fields ? asInteger(`The maxDepth of ${name}`, fields.maxDepth, 0) : Infinity;
    const isAllowed = compileFilter(asObject(name, fields.restrictSearchWithMatch ?? {}), context.scope);
    const [source, start] = [sourceOf(name, fields.from, context), compileExpression(fields.startWith, context.scope)];
    return (documents) => {
      const find = indexBy(
        source().filter((document) => isAllowed(document)),
        to,
        undefined,
      );
      return documents.map((document) => {
        const reached = new Map<Document, Document>();
        let frontier: unknown[] = [start(document)].flat().filter((value) => value !== undefined);
        for (let depth = 0; depth <= maxDepth && frontier.length > 0; depth++) {
          const found = find(frontier).filter((other) => !reached.has(other));
          for (const other of found)
            reached.set(other, depthPath ? withNested(other, depthPath, BigInt(depth)) : other);
          frontier = found.flatMap((other) => valuesAt(other, from));
        }
        return withNested(document, target, [...reached.values()]);
      });
    };
  },
  $unionWith(operand, context, name) {
    const { coll, pipeline = [] } =
      typeof operand === 'string' ? { coll: operand } : asArguments(name, operand, 'coll pipeline?');
    const [source, run] = [sourceOf(name, coll, context), context.compilePipeline(pipeline, context.scope)];
    return (documents) => documents.concat(run(source()));
  },
};
