import { formatBytes, formatCount } from '../../core/common/format.ts';
import type { Planner } from '../../core/driver/job.ts';
import { MAX_BUDGET, OutOfMemoryError } from '../../core/memory/heap.ts';
import { sumOf } from '../../data/columns/concat.ts';
import { tableSourceOf } from '../../data/columns/table-source.ts';
import type { Table } from '../../data/columns/types.ts';
import { packedSize } from '../partitions/lay-out.ts';

interface GraphSize {
  edges: number;
  /** Absent until the ids have been indexed. */
  vertices?: number;
  hasAttributes?: boolean;
  /** Whether `edges` is a guess from the start of a file. */
  isGuessed?: boolean;
}

const WORD_BYTES = 4;

/** A file's first lines may be shorter than the rest, so a guess counts for only this share. */
const CERTAIN_SHARE = 1 / 3;

/** Refuses a graph for which even the least that building takes is too much: each edge, shuffled and in its partition. */
export function checkGraphFits({ memoryBudget }: Planner, size: GraphSize): void {
  const { edges, vertices = 0, hasAttributes, isGuessed } = size;
  const bytesPerEdge = packedSize(vertices) + WORD_BYTES + (hasAttributes ? 2 * WORD_BYTES : 0);
  const bytes = edges * bytesPerEdge + vertices * 2 * WORD_BYTES;
  if (bytes * (isGuessed ? CERTAIN_SHARE : 1) <= memoryBudget) return;
  const counts = `${isGuessed ? 'about ' : ''}${formatCount(Math.round(edges))} edges`;
  const raise = bytes < MAX_BUDGET ? `, or raise the budget with spark.configure({ memory: '4g' })` : '';
  throw new OutOfMemoryError(
    `A graph of ${counts}${vertices > edges ? ` and ${formatCount(vertices)} vertices` : ''} takes more than ` +
      `${formatBytes(bytes)} to build, but the memory budget is ${formatBytes(memoryBudget)}. Make it smaller${raise}.`,
  );
}

/** As `checkGraphFits`, with what a table's reader knows before it is read. */
export function checkTableFits(planner: Planner, { schema, partitions }: Table): void {
  const { rows, expectedRows = 0 } = tableSourceOf(partitions) ?? {};
  const edges = rows ? sumOf(rows) : Number(expectedRows.toPrecision(2));
  checkGraphFits(planner, { edges, hasAttributes: schema.length > 2, isGuessed: !rows });
}
