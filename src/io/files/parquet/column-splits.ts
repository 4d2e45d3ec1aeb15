// Describes the work of decoding: a task for each column of each split, so that queries share what they have decoded.
import { groupBy } from '../../../engine/core/common/group-by.ts';
import type { Lazy } from '../../../engine/core/driver/dataset.ts';
import type { Planner } from '../../../engine/core/driver/job.ts';
import { sumOf } from '../../../engine/data/columns/concat.ts';
import type { Input } from '../input/open.ts';
import type { ColumnReading, ColumnSplit, SharedColumn } from './columns/decode.ts';
import type { RowGroup } from './columns/statistics.ts';
import { leavesOf } from './footer/schema.ts';
import { bytesOfPiece, type Split } from './splits.ts';
import { sharesTask } from './tasks.ts';

/** Up to this many splits of one row group each walk its pages from the start. For more, one task does it for them. */
const MAX_WALKING_SHARES = 4;
const BYTES_PER_MADE_VALUE = 8;

/** Both lists go column by column, and within a column split by split. */
export interface ColumnWork {
  partitions: Lazy<ColumnSplit>[];
  weights: number[];
}

function leafPositions({ node }: ColumnReading): number[] {
  return node ? leavesOf(node).map(({ position }) => position) : [];
}

/** `readings` has, for each column, how it is read from each file. */
export function columnSplits(
  planner: Planner,
  { name, parts }: Input,
  splits: readonly Split[],
  readings: readonly ColumnReading[][],
): ColumnWork {
  const pieces = splits.flatMap(({ part, pieces: own }) => own.map((piece) => ({ ...piece, part })));
  const large = [...groupBy(pieces, ({ group }) => group).values()].filter((own) => own.length > MAX_WALKING_SHARES);
  const shared = readings.flatMap((inParts) =>
    large.map((shares): Lazy<SharedColumn> => {
      const [{ part, group }] = shares;
      const chunks = leafPositions(inParts[part]).map((leaf) => group.chunks[leaf]);
      return { source: parts[part].source, reading: inParts[part], chunks, firstRows: shares.map(({ from }) => from) };
    }),
  );
  const starts = planner.dataset({
    name: `Find the pages of ${name}`,
    task: sharesTask,
    shared: undefined,
    partitions: shared,
    retention: 'kept',
  });
  const numbers = new Map(large.map(([{ group }], i) => [group, i]));
  const sharesOf = (column: number, group: RowGroup, from: number) => {
    const number = numbers.get(group);
    if (number === undefined) return undefined;
    const own = large[number].findIndex((share) => share.from === from);
    return { starts: starts.blocks[column * large.length + number], own };
  };

  const work: ColumnWork = { partitions: [], weights: [] };
  readings.forEach((inParts, column) => {
    const positions = inParts.map(leafPositions);
    for (const { part, firstRow, rows, pieces: own } of splits) {
      const leaves = positions[part];
      const read = (leaves.length > 0 ? own : []).map(({ group, from, to }) => ({
        from,
        to,
        chunks: leaves.map((leaf) => group.chunks[leaf]),
        shares: sharesOf(column, group, from),
      }));
      work.partitions.push({ source: parts[part].source, reading: inParts[part], firstRow, rows, pieces: read });
      work.weights.push(1 + (sumOf(own.map((piece) => bytesOfPiece(piece, leaves))) || rows * BYTES_PER_MADE_VALUE));
    }
  });
  return work;
}
