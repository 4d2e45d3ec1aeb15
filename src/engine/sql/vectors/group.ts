import type { Encoded } from '../../data/columns/concat.ts';
import { elementType, fieldsOf } from '../../data/columns/data-types.ts';
import { DictionaryBuilder, RunsView } from '../../data/columns/dictionary.ts';
import { sliceColumn } from '../../data/columns/gather.ts';
import { storageType } from '../../data/columns/storage.ts';
import type { Column, DataType } from '../../data/columns/types.ts';
import { groupByOffset, groupPairs, intersectGroups, type Groups } from './numbering.ts';
import { nullsOf, wordKernels, wordPairsOf, int32ValuesOf } from './words.ts';
import { newInts, viewAddresses, zeroInts, type Workspace } from './workspace.ts';

export interface TypedColumn {
  column: Column;
  type: DataType;
}

/** The fields of a column that is stored as a struct. */
export function fieldColumns({ column, type }: TypedColumn): TypedColumn[] {
  const { fields } = column as Encoded<'struct'>;
  return fieldsOf(storageType(type)).map((field, i) => ({ column: fields[i], type: field.type }));
}

function groupRuns(
  space: Workspace,
  bytes: Uint8Array,
  offsets: Int32Array,
  startOf: (offset: number) => number,
): Groups {
  const builder = new DictionaryBuilder(space);
  const ids = newInts(space, offsets.length - 1);
  for (let i = 0; i < ids.length; i++) ids[i] = builder.addBytes(bytes, startOf(offsets[i]), startOf(offsets[i + 1]));
  return { ids, count: builder.size };
}

/** The elements that a list column's rows use, and where they start among all its elements. */
export function usedElements(
  space: Workspace,
  column: Encoded<'list'>,
): { offsets: Int32Array; first: number; length: number; elements: Column } {
  const offsets = space.heap.view(column.offsets);
  const [first, end] = [offsets[0], offsets[offsets.length - 1]];
  return { offsets, first, length: end - first, elements: sliceColumn(column.elements, first, end) };
}

function groupStrings(space: Workspace, column: Encoded<'dictionary'>): Groups {
  const entries = new RunsView(space.heap, column.dictionary);
  const codes = space.heap.view(column.codes);
  if (column.dictionary.isDistinct && entries.size > 0) return { ids: codes, count: entries.size };
  const builder = new DictionaryBuilder(space);
  const ids = newInts(space, codes.length);
  builder.addCoded(entries, codes, ids);
  return { ids, count: builder.size };
}

function groupValues(space: Workspace, { column, type }: TypedColumn, rows: number): Groups {
  switch (column.encoding) {
    case 'plain': {
      const integers = int32ValuesOf(space, column, type);
      return (integers && groupByOffset(space, integers)) ?? groupPairs(space, wordPairsOf(space, column, type));
    }
    case 'dictionary':
      return groupStrings(space, column);
    case 'struct':
      return groupSparsely(space, fieldColumns({ column, type }), rows);
    case 'list': {
      const { offsets, first, length, elements } = usedElements(space, column);
      const { ids } = groupColumn(space, { column: elements, type: elementType(type) }, length);
      return groupRuns(
        space,
        new Uint8Array(ids.buffer, ids.byteOffset, ids.byteLength),
        offsets,
        (offset) => 4 * (offset - first),
      );
    }
    case 'serialized': {
      const { bytes, offsets } = new RunsView(space.heap, column.values);
      return groupRuns(space, bytes, offsets, (offset) => offset);
    }
  }
}

/** There may be far more ids than rows. */
function codesOf(space: Workspace, key: TypedColumn, rows: number): Groups {
  const groups = groupValues(space, key, rows);
  const nulls = nullsOf(space, key.column);
  if (!nulls) return groups;
  const ids = newInts(space, rows);
  wordKernels(space.heap).replaceNulls(rows, groups.count, ...viewAddresses(nulls, groups.ids, ids));
  return { ids, count: groups.count + 1 };
}

/** Splits groups by the values of more keys. Some group ids may be unused. */
export function splitGroups(space: Workspace, groups: Groups, keys: readonly TypedColumn[]): Groups {
  return intersectGroups(space, [groups, ...keys.map((key) => codesOf(space, key, groups.ids.length))]);
}

/** Groups rows by their keys. Some group ids may be unused. */
export function groupSparsely(space: Workspace, keys: readonly TypedColumn[], rows: number): Groups {
  if (keys.length === 0) return { ids: zeroInts(space, rows), count: 1 };
  return intersectGroups(
    space,
    keys.map((key) => codesOf(space, key, rows)),
  );
}

export function groupColumn(space: Workspace, key: TypedColumn, rows: number): Groups {
  return groupSparsely(space, [key], rows);
}
