import { compareText } from '../../../engine/data/columns/compare.ts';
import type { Document } from '../backend.ts';
import { cloneData } from '../documents.ts';
import { fail, lookUp, UnsupportedError, wrongValue } from './errors.ts';
import { compileFilter, equalitiesOf, positionIn, type Matcher } from './filter.ts';
import { asObject, asText } from './operands.ts';
import { getField, getNested, isIndex, setField } from './paths.ts';
import { compileUpdatePipeline } from './pipeline.ts';
import { UPDATE_OPERATORS, type Modifier } from './update-operators.ts';
import { compare, isObject } from './values.ts';

/** The server's limit on the nulls that setting an element past an array's end may add. */
const MAX_PADDING = 1_500_000;

/** Gives the changed copy of a document. `matches` is the filter that found it, and is absent for an upsert's. */
export type Updater = (document: Document, matches?: Matcher) => Document;

interface Edit {
  operator: string;
  path: string[];
  modify: Modifier;
  /** For the target of a `$rename`, where its value comes from. */
  source?: string[];
}

function splitUpdatePath(path: string): string[] {
  const names = path.split('.');
  if (names.includes('')) fail(`The path "${path}" of an update has an empty name in it.`);
  if (path.startsWith('$')) fail(`The path "${path}" of an update cannot start with "$".`);
  if (names.filter((name) => name === '$').length > 1) fail(`The path "${path}" has more than one positional $.`);
  return names;
}

function isEachElement(name: string): boolean {
  return name.startsWith('$[') && name.endsWith(']');
}

function comparePaths(a: string[], b: string[]): number {
  const depth = a.findIndex((name, i) => name !== b[i]);
  if (depth < 0 || depth === b.length) return a.length - b.length;
  return isIndex(a[depth]) && isIndex(b[depth]) ? Number(a[depth]) - Number(b[depth]) : compareText(a[depth], b[depth]);
}

/** The server applies edits in the order of their paths, which decides the order of new fields. */
function inOrder(edits: Edit[]): Edit[] {
  const sorted = edits.toSorted((a, b) => comparePaths(a.path, b.path));
  for (let i = 1; i < sorted.length; i++) {
    const [a, b] = [sorted[i - 1].path, sorted[i].path];
    const depth = a.findIndex((name, j) => name !== b[j]);
    if (depth < 0 || isEachElement(a[depth]) !== isEachElement(b[depth])) {
      fail(`An update cannot set both "${a.join('.')}" and "${b.join('.')}": they conflict.`);
    }
  }
  return sorted;
}

function editsOf(update: Document): Edit[] {
  return Object.entries(update).flatMap(([operator, fields]) => {
    const compile = lookUp('update operator', UPDATE_OPERATORS, operator);
    return Object.entries(asObject(operator, fields)).flatMap(([text, operand]): Edit[] => {
      const edit = { operator, path: splitUpdatePath(text), modify: compile(operand, `${operator} of "${text}"`) };
      if (operator !== '$rename') return [edit];
      const target = splitUpdatePath(asText(operator, operand));
      if ([...edit.path, ...target].some((name) => name.startsWith('$'))) fail('$rename cannot use a path with "$".');
      return [edit, { ...edit, path: target, source: edit.path }];
    });
  });
}

function namesIn(filter: Document): string[] {
  return Object.entries(filter).flatMap(([path, condition]) =>
    path.startsWith('$') ? [condition].flat().filter(isObject).flatMap(namesIn) : [path.split('.')[0]],
  );
}

/** The test for each `$[name]` in the paths. */
function compileArrayFilters(filters: Document[], edits: Edit[]): Map<string, (element: unknown) => boolean> {
  const tests = new Map<string, (element: unknown) => boolean>([['$[]', () => true]]);
  const used = new Set(edits.flatMap(({ path }) => path.filter(isEachElement)));
  for (const filter of filters) {
    const matches = compileFilter(filter, null);
    const [name = '', ...others] = new Set(namesIn(filter));
    if (others.length > 0 || !/^[a-z][a-zA-Z\d]*$/.test(name))
      fail('Each of arrayFilters must be about one name, of letters and digits, that starts in lower case.');
    if (tests.has(`$[${name}]`)) fail(`Two of arrayFilters are about "${name}". Join them into one.`);
    if (!used.has(`$[${name}]`)) fail(`arrayFilters has "${name}", but no path of the update has $[${name}].`);
    tests.set(`$[${name}]`, (element) => matches({ [name]: element }));
  }
  for (const name of used) if (!tests.has(name)) fail(`The update uses ${name}, which arrayFilters lacks.`);
  return tests;
}

/** Changes `document` in place, making the objects on the way if there is a value to set. */
function applyEdit(document: Document, path: string[], modify: Modifier): void {
  let [container, depth]: [unknown, number] = [document, 0];
  while (depth < path.length - 1 && getField(container, path[depth]) !== undefined)
    container = getField(container, path[depth++]);
  const name = path[depth];
  const current = getField(container, name);
  const result = modify(current);
  if (result === current) return;
  const value = path.slice(depth + 1).reduceRight((inner, field) => ({ [field]: inner }), cloneData(result));
  if (isObject(container)) return setField(container, name, result === undefined ? undefined : value);
  if (!Array.isArray(container) || !isIndex(name))
    wrongValue(`Setting "${path.join('.')}"`, `"${path.slice(0, depth).join('.')}" to be an object`, container);
  if (Number(name) - container.length > MAX_PADDING)
    fail(`Setting "${path.join('.')}" would pad the array with over ${MAX_PADDING} nulls.`);
  while (container.length < Number(name)) container.push(null);
  container[Number(name)] = value;
}

/** Whether a path can be followed or made. Only `$unset` passes over one that cannot. */
function checkViable(document: Document, { operator, path }: Edit): void {
  let value: unknown = document;
  for (const [depth, name] of path.entries()) {
    const isViable = isObject(value) || (Array.isArray(value) && isIndex(name));
    if (!isViable)
      wrongValue(`${operator} of "${path.join('.')}"`, `"${path.slice(0, depth).join('.')}" to be an object`, value);
    value = getField(value, name);
    if (value === undefined) return;
  }
}

function renamed(document: Document, source: string[], target: string[]): Modifier {
  const value = source.reduce<unknown>(getField, document);
  if (value === undefined) return (current) => current;
  const isInArray = (path: string[]): boolean =>
    path.some((_, depth) => Array.isArray(getNested(document, path.slice(0, depth))));
  if (isInArray(source) || isInArray(target))
    fail(`$rename cannot move "${source.join('.')}" into or out of an array.`);
  return () => value;
}

function compileOperators(update: Document, arrayFilters: Document[]): Updater {
  const edits = inOrder(editsOf(update));
  const tests = compileArrayFilters(arrayFilters, edits);
  return (document, matches) => {
    /** The paths in this document that a path with `$` or `$[...]` stands for. */
    const expand = (path: string[]): string[][] => {
      const depth = path.findIndex((name) => name === '$' || isEachElement(name));
      if (depth < 0) return [path];
      if (path[depth] === '$') return expand(path.with(depth, String(positionIn(document, matches ?? (() => false)))));
      const array = path.slice(0, depth).reduce<unknown>(getField, document);
      if (!Array.isArray(array)) wrongValue(`The path "${path.join('.')}"`, `an array before ${path[depth]}`, array);
      return array.flatMap((element, i) =>
        tests.get(path[depth])!(element) ? expand(path.with(depth, String(i))) : [],
      );
    };
    const changed = cloneData(document);
    for (const edit of inOrder(edits.flatMap((each) => expand(each.path).map((path) => ({ ...each, path }))))) {
      const { operator, path, source, modify } = edit;
      if (operator === '$setOnInsert' && matches) continue;
      if (operator !== '$unset' && !source) checkViable(changed, edit);
      applyEdit(changed, path, source ? renamed(document, source, path) : modify);
    }
    if ('_id' in document && !('_id' in changed)) fail('An update cannot remove the _id.');
    return changed;
  };
}

export function compileUpdate(update: Document | Document[], arrayFilters: Document[] = []): Updater {
  if (!Array.isArray(update)) return compileOperators(update, arrayFilters);
  if (arrayFilters.length > 0) fail('An update by a pipeline takes no arrayFilters.');
  return compileUpdatePipeline(update);
}

export function checkUpsertFilter(filter: Document): void {
  if ('$expr' in filter) fail('The filter of an upsert cannot use $expr.');
  // The server sees that such a filter matches nothing, and then forgets the fields that it fixes.
  if (Object.values(filter).some((condition) => compare(getField(condition, '$all'), []) === 0)) {
    throw new UnsupportedError('an empty $all in an upsert', 'It matches nothing, so use insertOne.');
  }
  [filter.$and, filter.$or, filter.$nor].flat().filter(isObject).forEach(checkUpsertFilter);
}

/** What an upsert starts from: the fields that its filter fixes. A replacement takes only the `_id`. */
export function upsertBase(filter: Document, isReplacement: boolean): Document {
  const edits = equalitiesOf(filter)
    .map(([path, value]): Edit => ({ operator: '$set', path: splitUpdatePath(path), modify: () => value }))
    .filter(({ path }) => !isReplacement || path[0] === '_id');
  const document: Document = {};
  for (const { path, modify } of inOrder(edits)) applyEdit(document, path, modify);
  return document;
}
