// Parquet stores only the leaves of a nested column. Each has a definition level, which counts the optional and repeated
// steps on its path that are present, and a repetition level, which says at which list it continues (Melnik et al., 2010).
import type { SchemaElement } from 'hyparquet-writer';
import { KindlingError } from '../../../../engine/core/common/errors.ts';
import type { Heap } from '../../../../engine/core/memory/heap.ts';
import { columnLength } from '../../../../engine/data/columns/read.ts';
import type { Column, DataType } from '../../../../engine/data/columns/types.ts';

/** The entries of one step of a path. Those with the highest definition level have a value. */
export interface Levels {
  definitions: Uint8Array;
  maxDefinition: number;
  /** Absent outside any list. */
  repetitions?: Uint8Array;
  maxRepetition: number;
  /** Where each value is in the column. */
  positions: Int32Array;
}

export interface Leaf {
  path: string[];
  element: SchemaElement;
  type: DataType;
  column: Column;
  levels: Levels;
}

export function rowLevels(start: number, end: number): Levels {
  const positions = new Int32Array(end - start);
  for (let i = 0; i < positions.length; i++) positions[i] = start + i;
  return { definitions: new Uint8Array(end - start), maxDefinition: 0, maxRepetition: 0, positions };
}

function intoOptional(outer: Levels, nulls: Uint8Array | undefined): Levels {
  const maxDefinition = outer.maxDefinition + 1;
  const definitions = outer.definitions.slice();
  if (!nulls && outer.positions.length === definitions.length)
    return { ...outer, maxDefinition, definitions: definitions.fill(maxDefinition) };
  const positions = new Int32Array(outer.positions.length);
  let count = 0;
  for (let entry = 0, value = 0; entry < definitions.length; entry++) {
    if (definitions[entry] !== outer.maxDefinition) continue;
    const position = outer.positions[value++];
    if (nulls?.[position]) continue;
    definitions[entry]++;
    positions[count++] = position;
  }
  return { ...outer, maxDefinition, definitions, positions: positions.subarray(0, count) };
}

function intoList(outer: Levels, offsets: Int32Array): Levels {
  let [elements, entries] = [0, outer.definitions.length];
  for (const position of outer.positions) {
    const length = offsets[position + 1] - offsets[position];
    elements += length;
    entries += Math.max(0, length - 1);
  }
  const [maxDefinition, maxRepetition] = [outer.maxDefinition + 1, outer.maxRepetition + 1];
  const definitions = new Uint8Array(entries).fill(maxDefinition);
  const repetitions = new Uint8Array(entries).fill(maxRepetition);
  const positions = new Int32Array(elements);
  for (let from = 0, to = 0, value = 0, element = 0; from < outer.definitions.length; from++) {
    repetitions[to] = outer.repetitions?.[from] ?? 0;
    const first = element;
    if (outer.definitions[from] === outer.maxDefinition) {
      const position = outer.positions[value++];
      for (let i = offsets[position]; i < offsets[position + 1]; i++) positions[element++] = i;
    }
    if (element === first) definitions[to++] = outer.definitions[from];
    else to += element - first;
  }
  return { definitions, maxDefinition, repetitions, maxRepetition, positions };
}

/** The leaves of a column. `nextElement` goes through the file's schema, and is at this column's element. */
export function* leavesOf(
  heap: Heap,
  { path: above, type, column, levels: outer }: Omit<Leaf, 'element'>,
  nextElement: () => SchemaElement,
): Generator<Leaf> {
  const element = nextElement();
  const path = [...above, element.name];
  const nulls =
    type.kind === 'null' ? new Uint8Array(columnLength(column)).fill(1) : column.nulls && heap.view(column.nulls);
  const isRequired = element.repetition_type === 'REQUIRED';
  if (isRequired && nulls && outer.positions.some((position) => nulls[position]))
    throw new KindlingError(
      `The file allows no null in "${path.join('.')}". Replace the nulls, or write to another name.`,
    );
  const levels = isRequired ? outer : intoOptional(outer, nulls);
  if (type.kind === 'struct' && column.encoding === 'struct') {
    for (const [i, field] of type.fields.entries())
      yield* leavesOf(heap, { path, type: field.type, column: column.fields[i], levels }, nextElement);
  } else if (column.encoding === 'list') {
    const inner = { path: [...path, nextElement().name], levels: intoList(levels, heap.view(column.offsets)) };
    const { elements } = column;
    if (type.kind === 'array') yield* leavesOf(heap, { ...inner, type: type.element, column: elements }, nextElement);
    else if (type.kind === 'map' && elements.encoding === 'struct') {
      yield* leavesOf(heap, { ...inner, type: type.key, column: elements.fields[0] }, nextElement);
      yield* leavesOf(heap, { ...inner, type: type.value, column: elements.fields[1] }, nextElement);
    }
  } else yield { path, element, type, column, levels };
}
