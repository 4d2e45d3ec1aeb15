import { plain } from '../../data/columns/build.ts';
import type { Encoded } from '../../data/columns/concat.ts';
import { DOUBLE, elementType, INT } from '../../data/columns/data-types.ts';
import { gather } from '../../data/columns/gather.ts';
import { allocateArray } from '../../data/columns/scratch.ts';
import type { Column } from '../../data/columns/types.ts';
import { isVolatile, type Bound } from '../bound.ts';
import { evaluate } from '../codegen/evaluate.ts';
import { lazyColumn, type Rows } from '../vectors/rows.ts';
import { sequentialInts, newInts, withScratch, type Workspace } from '../vectors/workspace.ts';
import { checkRowsFit, type MemoryBudget } from './memory-budget.ts';

export interface ExplodeSpec {
  list: Bound;
  /** Whether a row with an empty or null list is kept, with a null element. */
  outer: boolean;
  budget: MemoryBudget;
}

/** How many elements `sequence` or `array_repeat` will make, found before making them. It is 0 for any other list. */
function predictedElements(outer: Workspace, rows: Rows, list: Bound): number {
  if (list.kind !== 'call' || !['sequence', 'array_repeat'].includes(list.name) || isVolatile(list)) return 0;
  return withScratch(outer, (space) => {
    const lengths = evaluate(space, rows, {
      ...list,
      name: `$length_of_${list.name}`,
      type: DOUBLE,
    }) as Encoded<'plain'>;
    return (space.heap.view(lengths.values) as Float64Array).reduce((total, length) => total + length, 0);
  });
}

/** A row for each element of each row's list, with two more columns: its position and the element. */
export function explodeRows(space: Workspace, rows: Rows, { list, outer, budget }: ExplodeSpec): Rows {
  const checkFit = (count: number): void =>
    checkRowsFit(
      'This explode',
      count,
      rows.columns.length + 1,
      budget,
      'Filter or sample first, or select fewer columns.',
    );
  checkFit(predictedElements(space, rows, list));
  const column = evaluate(space, rows, list) as Encoded<'list'>;
  const offsets = space.heap.view(column.offsets);
  let total = offsets[rows.count] - offsets[0];
  if (outer) for (let row = 0; row < rows.count; row++) if (offsets[row] === offsets[row + 1]) total++;
  checkFit(total);

  const [owners, elements] = [newInts(space, total), newInts(space, total)];
  for (let row = 0, next = 0; row < rows.count; row++) {
    if (outer && offsets[row] === offsets[row + 1]) {
      owners[next] = row;
      elements[next++] = -1;
    }
    for (let element = offsets[row]; element < offsets[row + 1]; element++) {
      owners[next] = row;
      elements[next++] = element;
    }
  }
  const positions = (): Column => {
    const [values, slice] = allocateArray(space, 'i32', total);
    const present = sequentialInts(space, total);
    for (let i = 0; i < total; i++) {
      values[i] = elements[i] - offsets[owners[i]];
      if (elements[i] < 0) present[i] = -1;
    }
    return gather(space, plain(slice), present);
  };
  const element = lazyColumn(elementType(list.type), () => gather(space, column.elements, elements));
  return rows.pick(space, owners).with([lazyColumn(INT, positions), element]);
}
