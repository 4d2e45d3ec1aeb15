// Reads delimited files as one table, matching their columns by name.
import { countOf } from '../../../engine/core/common/format.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import { isIdColumn } from '../../../engine/data/columns/column-roles.ts';
import { sumOf } from '../../../engine/data/columns/concat.ts';
import {
  DOUBLE,
  isNumeric,
  isTemporal,
  sameType,
  STRING,
  TIMESTAMP,
  typeName,
} from '../../../engine/data/columns/data-types.ts';
import type { DataType, Field } from '../../../engine/data/columns/types.ts';
import { readDelimited, type DelimitedRows } from '../delimited/read-delimited.ts';
import { SHOWS } from '../fields/evidence.ts';
import { excerpt, fileError } from '../input/errors.ts';
import type { Input } from '../input/open.ts';
import type { ReadSettings } from '../rows/read-options.ts';
import type { Purpose } from '../rows/roles.ts';
import { arrangeTable, type ColumnOrigin } from './arrange.ts';
import { groupByHeader, listNames, namesBeyond, widestOf, type HeaderGroup } from './header-groups.ts';
import { isSameName } from './key-columns.ts';

export interface DelimitedFiles extends DelimitedRows {
  /** A file whose separator, title or header is not that of `layout`. */
  oddFile?: string;
}

function totalOf(counts: (number | undefined)[]): number | undefined {
  return counts.includes(undefined) ? undefined : sumOf(counts as number[]);
}

function positionIn({ table }: DelimitedRows, name: string): number {
  return table.schema.findIndex((field) => isSameName(field.name, name));
}

/** The type that the column would have if the files were one. Where it is empty, that says nothing of its type. */
function commonType(reads: DelimitedRows[], name: string, { mode = 'failfast' }: ReadSettings): DataType {
  const found = reads.flatMap((rows) => {
    const column = positionIn(rows, name);
    if (column < 0) return [];
    const { type } = rows.table.schema[column];
    // Only the first rows are known to be empty, so a later one must be able to fail the read.
    const isEmpty =
      mode === 'failfast' && sameType(type, STRING) && !(rows.layout.columns[column].evidence.shows & SHOWS.value);
    return { type, isEmpty };
  });
  const types = found.filter(({ isEmpty }) => !isEmpty).map(({ type }) => type);
  if (types.every((type) => sameType(type, types[0]))) return types[0] ?? STRING;
  if (types.every(isNumeric)) return isIdColumn(name, [name]) ? STRING : DOUBLE;
  return types.every(isTemporal) ? TIMESTAMP : STRING;
}

export async function readDelimitedFiles(
  job: Job,
  input: Input,
  purpose: Purpose,
  settings: ReadSettings,
): Promise<DelimitedFiles> {
  if (input.parts.length === 1) return readDelimited(job, input, { settings, purpose });
  const groups = await groupByHeader(job, input, { settings, purpose });
  if (groups.length === 1) {
    const [{ shiftedPart }] = groups;
    const rows = await readDelimited(job, input, { settings, purpose });
    return shiftedPart === undefined ? rows : { ...rows, oddFile: input.parts[shiftedPart].name };
  }

  const widest = widestOf(groups);
  const nameOf = ({ parts }: HeaderGroup): string => input.parts[parts[0]].name;
  const read = (group: HeaderGroup, more: ReadSettings, retyped: Field[] = []): Promise<DelimitedRows> => {
    const lacking = namesBeyond(widest.layout, group.layout);
    const declared =
      settings.schema?.fields.filter(({ name }) => !lacking.some((other) => isSameName(other, name))) ?? [];
    const schema = { isComplete: settings.schema?.isComplete ?? false, fields: [...declared, ...retyped] };
    const own = { ...settings, ...more, schema, sep: group.layout.dialect.separator, header: widest.layout.hasHeader };
    const parts = group.parts.map((part) => input.parts[part]);
    return readDelimited(
      job,
      { ...input, name: parts.length === 1 ? nameOf(group) : input.name, parts },
      { settings: own, purpose },
    );
  };
  const main = await read(widest, {});
  // A role that was found by position goes to the column of the same name in the other files.
  const roles = Object.fromEntries(
    main.assignments.flatMap(({ role, field }) => (role ? [[role, main.names[field]]] : [])),
  );
  const guessed = await Promise.all(groups.map(async (group) => (group === widest ? main : read(group, roles))));
  const schema = main.table.schema.map(({ name }) => ({ name, type: commonType(guessed, name, settings) }));
  const reads = await Promise.all(
    guessed.map(async (rows, i) => {
      const retyped = rows.table.schema.flatMap(({ name, type }) => {
        const common = schema.find((field) => isSameName(field.name, name));
        if (!common)
          throw fileError(
            nameOf(groups[i]),
            `${nameOf(widest)} gives no column ${excerpt(name)}. Read them one by one.`,
          );
        return sameType(type, common.type) ? [] : { name, type: common.type };
      });
      return retyped.length === 0 ? rows : read(groups[i], roles, retyped);
    }),
  );

  for (const { name } of schema.filter(({ type }) => sameType(type, STRING))) {
    const types = guessed.map((rows) => rows.table.schema[positionIn(rows, name)]?.type ?? STRING);
    const typed = types.findIndex((type) => !sameType(type, STRING));
    if (typed < 0) continue;
    job.notify(
      `${input.name}: column ${excerpt(name)} is read as text, since it is a ${typeName(types[typed])} in ${nameOf(groups[typed])} but not in every file.`,
    );
  }
  for (const group of groups) {
    const lacking = namesBeyond(widest.layout, group.layout);
    const others = group.parts.length > 1 ? ` and ${countOf(group.parts.length - 1, 'other file')}` : '';
    if (lacking.length > 0)
      job.notify(`${nameOf(group)}${others}: there is no column ${listNames(lacking)}, so those rows have null.`);
  }
  const arrangements = reads
    .flatMap((rows, i) => {
      const origins = schema.map(({ name }): ColumnOrigin => {
        const column = positionIn(rows, name);
        return column < 0 ? { value: null } : { column };
      });
      return rows.partOfSplit!.map((part, partition) => ({
        table: rows.table,
        partition,
        origins,
        part: groups[i].parts[part],
      }));
    })
    .sort((a, b) => a.part - b.part);
  return {
    ...main,
    table: arrangeTable(job, `Match the columns of ${input.name}`, schema, arrangements),
    partOfSplit: arrangements.map(({ part }) => part),
    rows: totalOf(reads.map(({ rows }) => rows)),
    badRows: totalOf(reads.map(({ badRows }) => badRows)),
    expectedRows: totalOf(reads.map(({ rows, expectedRows }) => rows ?? expectedRows)),
    oddFile: nameOf(groups.find((group) => group !== widest)!),
  };
}
