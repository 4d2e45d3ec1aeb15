// The operators that prepare rows for a saved table.
import { suggest } from '../../core/common/errors.ts';
import { elementType, fieldsOf, isAtomic, isNumeric, isTemporal, typeName } from '../../data/columns/data-types.ts';
import type { DataType } from '../../data/columns/types.ts';
import { defineRelational } from '../analysis/analysis.ts';
import { sameName, visibleAttributes } from '../analysis/relation.ts';
import { select } from '../analysis/select.ts';
import { castTo } from '../analysis/typing.ts';
import { constant, type Attribute } from '../bound.ts';
import { errorAt, type Place } from '../syntax/place.ts';

function checkDistinct(names: readonly string[], place: Place | undefined): void {
  const seen = new Set<string>();
  const twice = names.find((name) => seen.size === seen.add(name.toLowerCase()).size);
  if (twice !== undefined) throw errorAt(place, `The column "${twice}" is named twice. Rename one, or leave it out.`);
}

/** Spark's ANSI store assignment: it converts among numbers, among times, and to text, but never from text. */
export function isAssignable(from: DataType, to: DataType, isByName: boolean): boolean {
  if (from.kind === 'null' || (isNumeric(from) && isNumeric(to)) || (isTemporal(from) && isTemporal(to))) return true;
  if (to.kind === 'string') return isAtomic(from);
  // Tables of the first stored format hold bytes as objects.
  if (from.kind !== to.kind) return from.kind === 'binary' && to.kind === 'object';
  if (from.kind === 'array' || from.kind === 'map') return isAssignable(elementType(from), elementType(to), isByName);
  const [given, wanted] = [fieldsOf(from), fieldsOf(to)];
  return (
    given.length === wanted.length &&
    given.every(
      ({ name, type }, i) =>
        (!isByName || sameName(name, wanted[i].name)) && isAssignable(type, wanted[i].type, isByName),
    )
  );
}

interface Assignment {
  table: string;
  /** The table's columns that the rows' go into, in order. By default all. */
  columns?: string[] | 'by name';
  place?: Place;
}

/** The rows' column for each of the table's, if they have one. */
function sourcesOf(given: Attribute[], targets: Attribute[], assignment: Assignment): (Attribute | undefined)[] {
  const { table, columns, place } = assignment;
  const known = targets.map(({ name }) => name);
  const names = columns === 'by name' ? given.map(({ name }) => name) : (columns ?? known);
  if (names.length !== given.length) {
    throw errorAt(
      place,
      `Inserting into "${table}" needs a value for each of (${names.join(', ')}), but the rows have ${given.length}. ` +
        `To fill only some columns, list them, as in INSERT INTO ${table} (${known[0]}).`,
    );
  }
  if (!columns) return given;
  checkDistinct(names, place);
  const unknown = names.find((name) => !known.some((other) => sameName(name, other)));
  if (unknown !== undefined)
    throw errorAt(place, `There is no column "${unknown}" in "${table}". ${suggest(unknown, known)}`);
  return known.map((target) => given[names.findIndex((name) => sameName(name, target))]);
}

/** The first input's rows, with the columns and types of the second. A column that they do not fill is null. */
export const assignColumns = defineRelational('INSERT', 2, ([rows, table], assignment: Assignment, environment) => {
  const { columns, place } = assignment;
  const targets = visibleAttributes(table);
  const items = sourcesOf(visibleAttributes(rows), targets, assignment).map((source, i) => {
    const { name, type } = targets[i];
    if (!source || isAssignable(source.type, type, columns === 'by name'))
      return { name, value: source ? castTo(source, type, place) : constant(null, type) };
    const advice = isTemporal(type) ? `Cast it, or write a constant as in DATE '2024-12-31'.` : 'Cast it.';
    throw errorAt(
      place,
      `A value of type ${typeName(source.type)} cannot be inserted into the column "${name}", of type ${typeName(type)}. ${advice}`,
    );
  });
  return select(rows, { items }, environment);
});

/** The rows of a new table, whose columns must differ in name. */
export const checkNewTable = defineRelational('CREATE_TABLE', 1, ([rows], { place }: { place: Place }) => {
  checkDistinct(
    rows.columns.map(({ name }) => name),
    place,
  );
  return rows;
});
