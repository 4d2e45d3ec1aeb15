import { suggest } from '../../core/common/errors.ts';
import type { Bound } from '../bound.ts';
import type { ExpressionOf } from '../syntax/ast.ts';
import { errorAt } from '../syntax/place.ts';
import { columnNamed, findColumn, nearestTo, positionAt, type Relation, type ScopeColumn } from './relation.ts';
import { getField } from './typing.ts';

/** A value with its name. `column` is set if the value is an unchanged column of the input. */
export interface SelectItem {
  name: string;
  value: Bound;
  column?: ScopeColumn;
}

export function itemOf(column: ScopeColumn): SelectItem {
  return { name: column.name, value: { ...column.attribute, name: column.name }, column };
}

function fieldItems(input: Relation, { qualifier, place }: ExpressionOf<'star'>): SelectItem[] {
  const found = findColumn(input, { kind: 'column', path: qualifier, place }, false);
  const field = (holder: Bound, name: string): Bound => getField(holder, name, place);
  const struct = found?.fields.reduce(field, found.column.attribute);
  if (struct?.type.kind === 'struct')
    return struct.type.fields.map(({ name }) => ({ name, value: field(struct, name) }));
  const tables = [...new Set(input.columns.flatMap((column) => column.qualifier ?? []))];
  throw errorAt(place, `There is no table or struct "${qualifier.join('.')}". ${suggest(qualifier[0], tables)}`);
}

/** A join may have moved a plan's columns, and its other side may have been made from them. */
function columnsAsIn(plan: number, related: ScopeColumn[]): ScopeColumn[] {
  return nearestTo(plan, related).sort((a, b) => positionAt(plan, a)! - positionAt(plan, b)!);
}

/** What `*`, `table.*` or `struct.*` stands for. */
export function expandStar(input: Relation, star: ExpressionOf<'star'>, followsSpark = false): SelectItem[] {
  const { qualifier, origin, except = [], place } = star;
  const belongs = (column: ScopeColumn): boolean =>
    origin === undefined
      ? qualifier.length === 1 && column.qualifier === qualifier[0].toLowerCase()
      : positionAt(origin, column) !== undefined;
  const isWhole = qualifier.length === 0 && origin === undefined;
  const related = isWhole
    ? input.columns
    : [...input.hidden.filter((column) => column.isMergedKey), ...input.columns].filter(belongs);
  const columns = followsSpark && origin !== undefined ? columnsAsIn(origin, related) : related;
  if (columns.length === 0 && qualifier.length > 0) return fieldItems(input, star);
  const unwanted = except.map((name) => columnNamed(columns, name, place));
  return columns.filter((column) => !unwanted.includes(column)).map(itemOf);
}
