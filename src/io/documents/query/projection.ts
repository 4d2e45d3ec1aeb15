import type { Document } from '../backend.ts';
import { isNumeric } from '../documents.ts';
import { fail } from './errors.ts';
import { compileExpression } from './expressions.ts';
import { compileFilter, positionIn, type Matcher } from './filter.ts';
import { asInteger, hasOperator } from './operands.ts';
import { getField, setField, splitPath } from './paths.ts';
import type { Expression, Scope } from './scope.ts';
import { isObject, isTruthy } from './values.ts';

export type Projection = (document: Document) => Document;

/** What becomes of a field: kept or dropped, computed, cut down from its own value, or decided by its subfields. */
type Rule = boolean | Expression | { cut(value: unknown): unknown } | Tree;
type Tree = Map<string, Rule>;

/** `{ a: { b: 1 } }` means `{ 'a.b': 1 }`. */
function flatten(spec: Document, prefix = ''): [path: string, value: unknown][] {
  return Object.entries(spec).flatMap(([name, value]): [string, unknown][] =>
    isObject(value) && !hasOperator(value) && Object.keys(value).length > 0
      ? flatten(value, `${prefix}${name}.`)
      : [[prefix + name, value]],
  );
}

function treeOf(rules: [path: string, rule: Rule][]): Tree {
  const root: Tree = new Map();
  for (const [path, rule] of rules) {
    const names = splitPath(path);
    names.reduce((tree, name, depth) => {
      const isLast = depth === names.length - 1;
      if (!tree.has(name)) tree.set(name, isLast ? rule : new Map());
      else if (isLast || !(tree.get(name) instanceof Map))
        fail(`The path "${path}" collides with another that holds it or lies in it.`);
      return tree.get(name) as Tree;
    }, root);
  }
  return root;
}

function computes(rule: Rule): boolean {
  return rule instanceof Map ? [...rule.values()].some(computes) : typeof rule === 'function';
}

/** `keepsOthers` is whether the fields that the tree does not name stay. Computed fields come after the others. */
function project(value: unknown, tree: Tree, keepsOthers: boolean, root: Document): unknown {
  if (Array.isArray(value))
    return value.map((element) => project(element, tree, keepsOthers, root)).filter((element) => element !== undefined);
  if (!isObject(value) && !computes(tree)) return keepsOthers ? value : undefined;
  const result: Document = {};
  const fields = isObject(value) ? value : {};
  for (const [name, field] of Object.entries(fields)) {
    const rule = tree.get(name) ?? keepsOthers;
    if (rule instanceof Map) setField(result, name, project(field, rule, keepsOthers, root));
    else if (typeof rule === 'object') setField(result, name, rule.cut(field));
    else if (rule === true || (rule && keepsOthers)) setField(result, name, field);
  }
  for (const [name, rule] of tree) {
    if (typeof rule === 'function') setField(result, name, rule(root));
    else if (rule instanceof Map && !Object.hasOwn(fields, name))
      setField(result, name, project(undefined, rule, keepsOthers, root));
  }
  return result;
}

function ruleOf(path: string, value: unknown, scope: Scope): Rule {
  if (typeof value === 'boolean' || isNumeric(value)) return isTruthy(value);
  if (isObject(value) && Object.keys(value).length === 0)
    fail(`A projection cannot give "${path}" an empty object. Use { $literal: {} }.`);
  return compileExpression(value, scope);
}

/**
 * A rule that picks or computes a field leaves out all others but `_id`. `searches`, the rules of `$elemMatch`, go with
 * either kind of projection.
 */
function projectionOf(rules: [path: string, rule: Rule][], searches: [path: string, rule: Rule][] = []): Projection {
  const dropped = rules.find(([path, rule]) => rule === false && path !== '_id');
  const picks = rules.some(
    ([path, rule]) => typeof rule === 'function' || (rule === true && (path !== '_id' || !dropped)),
  );
  if (picks && dropped) fail(`A projection cannot both leave out "${dropped[0]}" and pick other fields.`);
  const selects = picks || (searches.length > 0 && !dropped);
  const tree = treeOf([...searches, ...rules]);
  if (selects && !tree.has('_id')) tree.set('_id', true);
  return (document) => project(document, tree, !selects, document) as Document;
}

export function compileProject(spec: Document, scope: Scope): Projection {
  return projectionOf(flatten(spec).map(([path, value]) => [path, ruleOf(path, value, scope)]));
}

export function compileUnset(paths: string[]): Projection {
  return projectionOf(paths.map((path) => [path, false]));
}

export function compileAddFields(spec: Document, scope: Scope): Projection {
  const tree = treeOf(flatten(spec).map(([path, value]) => [path, compileExpression(value, scope)]));
  return (document) => project(document, tree, true, document) as Document;
}

function sliceRule(operand: unknown): Rule {
  const [first, second] = [operand].flat().map((bound) => asInteger('$slice', bound));
  if (second <= 0) fail(`The count of $slice must be positive, but it is ${second}.`);
  const slice = (array: unknown[]): unknown[] => {
    if (second === undefined) return first < 0 ? array.slice(first) : array.slice(0, first);
    return array.slice(first).slice(0, second);
  };
  return { cut: (value) => (Array.isArray(value) ? slice(value) : value) };
}

function elementRule(path: string, condition: Document): Expression {
  if (path.includes('.')) fail(`A projection cannot use $elemMatch on the nested field "${path}".`);
  const matches = compileFilter({ [path]: condition }, null);
  return (root) => {
    const array = getField(root, path);
    return Array.isArray(array) && matches(root) ? [array[positionIn(root, matches)]] : undefined;
  };
}

/** A copy in which the first array on the path holds only the element at `position`. */
function keepElement(value: unknown, [name, ...rest]: string[], position: number): unknown {
  if (Array.isArray(value))
    return position < value.length
      ? [value[position]]
      : fail('The positional $ stands for an element of another array.');
  if (name === undefined || getField(value, name) === undefined) return value;
  return { ...(value as Document), [name]: keepElement(getField(value, name), rest, position) };
}

/** The projection of `find`, which also has `$slice`, `$elemMatch`, and `$` for the element that `matches` found. */
export function compileFindProjection(spec: Document, matches: Matcher, scope: Scope): Projection {
  const fields = flatten(spec);
  const operandOf = (value: unknown, name: string): unknown => (isObject(value) ? getField(value, name) : undefined);
  const positional = fields.filter(([path]) => path.endsWith('.$'));
  const searches = fields.filter(([, value]) => operandOf(value, '$elemMatch') !== undefined);
  if (
    positional.some(([, value]) => !isTruthy(value)) ||
    (positional.length > 0 && positional.length + searches.length > 1)
  ) {
    fail('A projection may pick one path with the positional $, and then none with $elemMatch.');
  }
  const rules = fields
    .filter((field) => !searches.includes(field))
    .map(([path, value]): [string, Rule] => {
      const bounds = operandOf(value, '$slice');
      if (isNumeric(bounds) || (Array.isArray(bounds) && bounds.length === 2 && bounds.every(isNumeric)))
        return [path, sliceRule(bounds)];

      return [path.replace(/\.\$$/, ''), ruleOf(path, value, scope)];
    });
  const projection = projectionOf(
    rules,
    searches.map(([path, value]) => [path, elementRule(path, value as Document)]),
  );
  if (positional.length === 0) return projection;
  const path = positional[0][0].split('.').slice(0, -1);
  return (document) => projection(keepElement(document, path, positionIn(document, matches)) as Document);
}
