import { groupBy } from '../../core/common/group-by.ts';
import { suggest } from '../../core/common/errors.ts';
import type { Attribute } from '../bound.ts';
import type { Logical } from '../logical.ts';
import type { ExpressionOf } from '../syntax/ast.ts';
import { errorAt, type Place } from '../syntax/place.ts';

/** The plans that a column has passed through unchanged, the latest first. */
export interface Origin {
  plan: number;
  /** Its place among that plan's columns. */
  position: number;
  earlier: Origin | undefined;
}

/** A column as expressions can name it. Several may stand for one attribute. */
export interface ScopeColumn {
  name: string;
  attribute: Attribute;
  /** The alias or view that it can be named through, in lower case. */
  qualifier?: string;
  origin?: Origin;
  /** Which of the joined tables it comes from. */
  table?: number;
  /** A join key that USING merged with the other side's. It can still be named through its qualifier. */
  isMergedKey?: boolean;
}

/** A logical plan, with names for its columns. */
export interface Relation {
  node: Logical;
  columns: ScopeColumn[];
  /** Columns that a select or join dropped, but that a filter or sort may still use, as in Spark. The latest first. */
  hidden: ScopeColumn[];
}

export function sameName(a: string, b: string): boolean {
  return a === b || a.toLowerCase() === b.toLowerCase();
}

export function newColumn(attribute: Attribute, name = attribute.name): ScopeColumn {
  return { name, attribute };
}

/** The visible columns, each under its name. */
export function visibleAttributes({ columns }: Pick<Relation, 'columns'>): Attribute[] {
  return columns.map(({ attribute, name }) => ({ ...attribute, name }));
}

export function positionAt(plan: number, { origin }: ScopeColumn): number | undefined {
  let step = origin;
  while (step && step.plan !== plan) step = step.earlier;
  return step?.position;
}

/** The plan that made the column. */
export function firstOriginOf({ origin }: ScopeColumn): Origin | undefined {
  let step = origin;
  while (step?.earlier) step = step.earlier;
  return step;
}

function distanceFrom(plan: number, { origin }: ScopeColumn): number {
  let distance = 0;
  for (let step = origin; step; step = step.earlier, distance++) if (step.plan === plan) return distance;
  return Infinity;
}

function displayName({ qualifier, name }: ScopeColumn): string {
  return qualifier ? `${qualifier}.${name}` : name;
}

const UNKNOWN_COLUMN = { isUnknownColumn: true, condition: 'UNRESOLVED_COLUMN.WITH_SUGGESTION' };

export function unknownColumn(name: string, columns: readonly ScopeColumn[], place: Place | undefined): Error {
  if (name.includes('.') && columns.some((column) => sameName(column.name, name)))
    return errorAt(
      place,
      `A dot in a name stands for a field. For the column "${name}", write \`${name}\`.`,
      UNKNOWN_COLUMN,
    );
  const known = columns.map((column) => (name.includes('.') ? displayName(column) : column.name));
  const hint = /[\s()*+/<>=]/.test(name) ? ' For an expression, use F.expr or selectExpr.' : '';
  const message = `There is no column "${name}". ${suggest(name, [...new Set(known)])}${hint}`;
  return errorAt(place, message, UNKNOWN_COLUMN);
}

/** The only matching column, with a preference for the exact case. Throws if the name is ambiguous. */
export function onlyMatch(matches: ScopeColumn[], name: string, place: Place | undefined): ScopeColumn | undefined {
  const exact = matches.filter((column) => column.name === name);
  const candidates = exact.length > 0 ? exact : matches;
  if (new Set(candidates.map((column) => column.attribute.id)).size <= 1) return candidates[0];
  const choices = [...new Set(candidates.map(displayName))];
  const advice =
    choices.length > 1
      ? `Write ${choices.join(' or ')}.`
      : `Give the tables aliases, as in df.alias('a'), and write a.${name}; or rename one.`;
  throw errorAt(place, `The name "${name}" is ambiguous: ${candidates.length} columns have it. ${advice}`, {
    condition: 'AMBIGUOUS_REFERENCE',
  });
}

const nameIndexes = new WeakMap<readonly ScopeColumn[], Map<string, ScopeColumn[]>>();

function allNamed(columns: readonly ScopeColumn[], name: string): ScopeColumn[] {
  if (!nameIndexes.has(columns))
    nameIndexes.set(
      columns,
      groupBy(columns, (column) => column.name.toLowerCase()),
    );
  return nameIndexes.get(columns)!.get(name.toLowerCase()) ?? [];
}

export function columnNamed(columns: readonly ScopeColumn[], name: string, place?: Place): ScopeColumn {
  const found = onlyMatch(allNamed(columns, name), name, place);
  if (!found) throw unknownColumn(name, columns, place);
  return found;
}

/** A column, and the fields to take from it. */
interface ResolvedColumn {
  column: ScopeColumn;
  fields: string[];
}

/** The columns that passed through `plan` most recently. In a self-join, this picks the side that the user named. */
export function nearestTo(plan: number, columns: ScopeColumn[]): ScopeColumn[] {
  const passed = columns
    .map((column) => ({ column, distance: distanceFrom(plan, column) }))
    .filter(({ distance }) => distance < Infinity);
  const isNearest = (own: (typeof passed)[0]): boolean =>
    !passed.some((other) => other.distance < own.distance && sameName(other.column.name, own.column.name));
  return passed.filter(isNearest).map(({ column }) => column);
}

/** Unless `needsBackticks`, as in Spark, `a.b` also finds a column of that very name. */
export function findColumn(
  { columns, hidden }: Omit<Relation, 'node'>,
  reference: ExpressionOf<'column'>,
  seesHidden: boolean,
  needsBackticks = false,
): ResolvedColumn | undefined {
  const { path, origin, firstOrigin, place } = reference;
  const reachable = seesHidden ? hidden : hidden.filter((column) => column.isMergedKey);
  if (origin !== undefined) {
    const names = new Set([path[0], path[1] ?? path[0], path.join('.')].map((name) => name.toLowerCase()));
    const named = [...names].flatMap((name) => [...allNamed(columns, name), ...allNamed(reachable, name)]);
    const passed = nearestTo(origin, named);
    const related = passed.length > 0 || firstOrigin === undefined ? passed : nearestTo(firstOrigin, named);
    return findColumn({ columns: related, hidden: [] }, { ...reference, origin: undefined }, false, needsBackticks);
  }
  const search = (
    among: ScopeColumn[],
    name: string,
    fields: string[],
    qualifier?: string,
  ): ResolvedColumn | undefined => {
    const matches = allNamed(among, name).filter((column) => !qualifier || column.qualifier === qualifier);
    const column = among === columns ? onlyMatch(matches, name, place) : matches[0];
    return column && { column, fields };
  };
  const qualified = (among: ScopeColumn[]): ResolvedColumn | undefined =>
    path.length > 1 ? search(among, path[1], path.slice(2), path[0].toLowerCase()) : undefined;
  return (
    qualified(columns) ??
    qualified(reachable) ??
    (needsBackticks ? undefined : search(columns, path.join('.'), [])) ??
    search(columns, path[0], path.slice(1)) ??
    (seesHidden ? search(hidden, path[0], path.slice(1)) : undefined)
  );
}

/** Spark keeps every replaced column within reach of `df.col`. A loop would pile them up, so only the latest are kept. */
const MAX_REPLACED_VERSIONS = 4;

/** The relation with other visible columns. Those that it loses become hidden: with `keepsReplaced`, even if their names are taken. */
export function withVisibleColumns(
  input: Relation,
  node: Logical,
  columns: ScopeColumn[],
  keepsReplaced = false,
): Relation {
  const versions = new Map(columns.map((column) => [displayName(column), [column.attribute.id]]));
  const lost = [...input.columns, ...input.hidden].filter((column) => {
    const ids = versions.get(displayName(column)) ?? [];
    if (ids.length > (keepsReplaced ? MAX_REPLACED_VERSIONS : 0) || ids.includes(column.attribute.id)) return false;
    versions.set(displayName(column), [...ids, column.attribute.id]);
    return true;
  });
  return { node, columns, hidden: lost };
}

/** The relation under an alias, and with its columns renamed if names are given. */
export function aliased(
  { node, columns }: Relation,
  alias: string | undefined,
  names?: string[],
  place?: Place,
): Relation {
  if (names && names.length !== columns.length) {
    throw errorAt(
      place,
      `${names.length} column names were given, but there are ${columns.length} columns: ${columns.map(({ name }) => name).join(', ')}.`,
    );
  }
  const renamed = names ? columns.map(({ attribute }, i) => newColumn(attribute, names[i])) : columns;
  return {
    node,
    columns: renamed.map((column) => ({ ...column, qualifier: alias?.toLowerCase(), table: undefined })),
    hidden: [],
  };
}
