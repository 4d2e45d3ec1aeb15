// Describes the work of decoding: a task for each split, which decodes the columns that a query uses.
import { groupBy } from '../../../engine/core/common/group-by.ts';
import type { Lazy } from '../../../engine/core/driver/dataset.ts';
import type { Planner } from '../../../engine/core/driver/job.ts';
import { sumOf } from '../../../engine/data/columns/concat.ts';
import type { Input } from '../input/open.ts';
import type { ColumnReading, SharedGroup, SplitColumns } from './columns/decode.ts';
import { leavesOf } from './footer/schema.ts';
import { bytesOfPiece, type Split } from './splits.ts';
import { sharesTask } from './tasks.ts';

/** Up to this many splits of one row group each walk its pages from the start. For more, one task does it for them. */
const MAX_WALKING_SHARES = 4;
const BYTES_PER_MADE_VALUE = 8;

export interface SplitWork {
  partitions: Lazy<SplitColumns>[];
  weights: number[];
}

function leafPositions({ node }: ColumnReading): number[] {
  return node ? leavesOf(node).map(({ position }) => position) : [];
}

/** `columns` has, for each column, how it is read from each file. */
export function splitWork(
  planner: Planner,
  { name, parts }: Input,
  splits: readonly Split[],
  columns: readonly ColumnReading[][],
): SplitWork {
  const readings = parts.map((_, part) => columns.map((inParts) => inParts[part]));
  const leaves = readings.map((own) => own.flatMap(leafPositions));
  const stored = splits.map(({ part, pieces }) => (leaves[part].length > 0 ? pieces : []));
  const all = stored.flatMap((pieces, split) => pieces.map((piece) => ({ ...piece, part: splits[split].part })));
  const large = [...groupBy(all, ({ group }) => group).values()].filter((own) => own.length > MAX_WALKING_SHARES);
  const { blocks: starts } = planner.dataset({
    name: `Find the pages of ${name}`,
    task: sharesTask,
    shared: undefined,
    partitions: large.map((shares): Lazy<SharedGroup> => {
      const [{ part, group }] = shares;
      const chunks = leaves[part].map((leaf) => group.chunks[leaf]);
      const firstRows = shares.map(({ from }) => from);
      return { source: parts[part].source, readings: readings[part], chunks, firstRows };
    }),
    retention: 'kept',
  });
  const numbers = new Map(large.map(([{ group }], i) => [group, i]));

  return {
    partitions: splits.map(({ part, firstRow, rows }, split) => {
      const pieces = stored[split].map(({ group, from, to }) => {
        const number = numbers.get(group);
        const shares =
          number === undefined
            ? undefined
            : { starts: starts[number], own: large[number].findIndex((share) => share.from === from) };
        const chunks = leaves[part].map((leaf) => group.chunks[leaf]);
        return { from, to, isWholeGroup: to - from === group.rows, chunks, shares };
      });
      return { source: parts[part].source, readings: readings[part], firstRow, rows, pieces };
    }),
    weights: splits.map(({ part, rows }, split) => {
      const made = readings[part].filter(({ node }) => !node).length * rows * BYTES_PER_MADE_VALUE;
      return 1 + made + sumOf(stored[split].map((piece) => bytesOfPiece(piece, leaves[part])));
    }),
  };
}
