// Makes one table of files whose columns differ harmlessly.
import {
  arrayOf,
  decimalOf,
  DOUBLE,
  elementType,
  fieldsOf,
  LONG,
  mapOf,
  MAX_PRECISION,
  sameType,
} from '../../../engine/data/columns/data-types.ts';
import type { DataType, DecimalType, Field } from '../../../engine/data/columns/types.ts';
import { fileError } from '../input/errors.ts';
import type { Part } from '../input/open.ts';
import { uniqueColumnNames } from '../rows/roles.ts';
import type { Footer } from './columns/statistics.ts';
import { UNNAMED_INDEX, type ColumnNode, type RangeIndex } from './footer/schema.ts';

/** A column as one file has it: stored at a `position` among the file's columns, or as the range of an `index`. */
export interface PartColumn extends Field {
  node?: ColumnNode;
  position?: number;
  index?: RangeIndex;
  /** Whether the statistics show that it has no value, so that its type says nothing. */
  isBlank: boolean;
}

export interface MergedColumn extends Field {
  /** Undefined for a file that lacks it. */
  inParts: (PartColumn | undefined)[];
  /** Two files whose types for it have none in common. */
  conflict?: [number, number];
}

const LONG_AS_DECIMAL = decimalOf(19, 0);

/** As Spark does, it prefers the exact name to one in another letter case. */
export function findField(fields: readonly Field[], name: string): Field | undefined {
  return (
    fields.find((field) => field.name === name) ??
    fields.find((field) => field.name.toLowerCase() === name.toLowerCase())
  );
}

function mergeDecimals(a: DecimalType, b: DecimalType): DataType | undefined {
  const scale = Math.max(a.scale, b.scale);
  const precision = scale + Math.max(a.precision - a.scale, b.precision - b.scale);
  return precision <= MAX_PRECISION ? decimalOf(precision, scale) : undefined;
}

function mergeStructs(a: Field[], b: Field[]): DataType | undefined {
  const fields = [...a];
  for (const { name, type } of b) {
    const own = findField(a, name);
    const merged = own ? mergeTypes(own.type, type) : type;
    if (!merged) return undefined;
    fields[own ? a.indexOf(own) : fields.length] = { name: own?.name ?? name, type: merged };
  }
  return { kind: 'struct', fields };
}

/** The type that holds the values of both. Integers among doubles are checked for rounding as they are read. */
export function mergeTypes(a: DataType, b: DataType): DataType | undefined {
  if (b.kind === 'null' || sameType(a, b)) return a;
  if (a.kind === 'null') return b;
  const kinds = [a.kind, b.kind].sort().join(' ');
  const asDecimal = (type: DataType): DecimalType => (type.kind === 'decimal' ? type : LONG_AS_DECIMAL);
  if (kinds === 'double long') return DOUBLE;
  if (kinds === 'decimal decimal' || kinds === 'decimal long') return mergeDecimals(asDecimal(a), asDecimal(b));
  if (kinds === 'struct struct') return mergeStructs(fieldsOf(a), fieldsOf(b));
  if (kinds !== 'array array' && kinds !== 'map map') return undefined;
  const element = mergeTypes(elementType(a), elementType(b));
  if (!element || a.kind === 'array') return element && arrayOf(element);
  return mapOf(fieldsOf(element)[0].type, fieldsOf(element)[1].type);
}

/** A range from 0 that has no name only numbers the rows. It is a column if another file's index is one. */
function columnsOfParts(footers: readonly Footer[]): PartColumn[][] {
  const hasUnnamedIndex = footers.some(
    ({ columns, index }) =>
      columns.some(({ name }) => name === UNNAMED_INDEX) ||
      (index?.name === UNNAMED_INDEX && (index.start !== 0 || index.step !== 1)),
  );
  return footers.map(({ columns, groups, index }) => {
    const own = columns.map((column, position): PartColumn => ({
      ...column,
      position,
      isBlank: groups.every(({ bounds }) => bounds[position]?.ranges.length === 0),
    }));
    if (index && (index.name !== UNNAMED_INDEX || hasUnnamedIndex))
      own.push({ name: index.name, type: LONG, index, isBlank: groups.length === 0 });
    return own;
  });
}

function mergeColumn(name: string, inParts: (PartColumn | undefined)[]): MergedColumn {
  const present = [...inParts.keys()].filter((part) => inParts[part]);
  const filled = present.filter((part) => !inParts[part]!.isBlank);
  let type = inParts[filled[0] ?? present[0]]!.type;
  for (const part of filled) {
    const own = inParts[part]!.type;
    const merged = mergeTypes(type, own);
    if (!merged) {
      const other = filled.find((earlier) => earlier < part && !mergeTypes(inParts[earlier]!.type, own));
      return { name, type, inParts, conflict: [other ?? filled[0], part] };
    }
    type = merged;
  }
  if (filled.length === 0) for (const part of present) type = mergeTypes(type, inParts[part]!.type) ?? type;
  return { name, type, inParts };
}

/** Matches columns by name, in any order and letter case. They come in the order in which they first appear. */
export function mergeParts(parts: readonly Part[], footers: readonly Footer[]): MergedColumn[] {
  const found = new Map<string, { name: string; inParts: (PartColumn | undefined)[] }>();
  columnsOfParts(footers).forEach((columns, part) => {
    const names = uniqueColumnNames(columns.map(({ name }) => name));
    if (found.size > 0 && names.length > 0 && !names.some((name) => found.has(name.toLowerCase())))
      throw fileError(parts[part].name, `it has no column in common with ${parts[0].name}. Read them one by one.`);
    names.forEach((name, i) => {
      const key = name.toLowerCase();
      if (!found.has(key)) found.set(key, { name, inParts: parts.map(() => undefined) });
      found.get(key)!.inParts[part] = columns[i];
    });
  });
  return Array.from(found.values(), ({ name, inParts }) => mergeColumn(name, inParts));
}
