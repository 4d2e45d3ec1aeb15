import { plain } from '../../data/columns/build.ts';
import { allocateArray } from '../../data/columns/scratch.ts';
import type { Column } from '../../data/columns/types.ts';
import type { Ranking } from '../logical.ts';
import type { Workspace } from '../vectors/workspace.ts';
import type { Spans, WindowLayout } from './window-frames.ts';

/** The bucket of `ntile`. If the rows do not divide evenly, the first buckets get one more each. */
function bucketOf(position: number, size: number, buckets: number): number {
  const smaller = Math.floor(size / buckets);
  const inLarger = (size % buckets) * (smaller + 1);
  return (
    1 + Math.floor(position < inLarger ? position / (smaller + 1) : (size % buckets) + (position - inLarger) / smaller)
  );
}

type Ranker = (ranks: Int32Array | Float64Array, partitions: Spans, peers: Spans, buckets: number) => void;

/** Each has a loop of its own, since a shared one could inline none of them. */
const RANKERS: Record<Ranking, Ranker> = {
  row_number(ranks, { starts }) {
    for (let row = 0; row < ranks.length; row++) ranks[row] = row - starts[row] + 1;
  },
  rank(ranks, { starts }, peers) {
    for (let row = 0; row < ranks.length; row++) ranks[row] = peers.starts[row] - starts[row] + 1;
  },
  dense_rank(ranks, { starts }, peers) {
    for (let row = 0; row < ranks.length; row++)
      ranks[row] = row === starts[row] ? 1 : ranks[row - 1] + Number(peers.starts[row] === row);
  },
  percent_rank(ranks, { starts, ends }, peers) {
    for (let row = 0; row < ranks.length; row++)
      ranks[row] = (peers.starts[row] - starts[row]) / Math.max(1, ends[row] - starts[row] - 1);
  },
  cume_dist(ranks, { starts, ends }, peers) {
    for (let row = 0; row < ranks.length; row++)
      ranks[row] = (peers.ends[row] - starts[row]) / (ends[row] - starts[row]);
  },
  ntile(ranks, { starts, ends }, _peers, buckets) {
    for (let row = 0; row < ranks.length; row++)
      ranks[row] = bucketOf(row - starts[row], ends[row] - starts[row], buckets);
  },
};

export function rank(
  space: Workspace,
  { rows, partitions, peers }: WindowLayout,
  name: Ranking,
  buckets: number,
): Column {
  const isFraction = name === 'percent_rank' || name === 'cume_dist';
  const [ranks, slice] = allocateArray(space, isFraction ? 'f64' : 'i32', rows.count);
  RANKERS[name](ranks, partitions, peers, buckets);
  return plain(slice);
}
