// The edge phase of a sparse superstep. Updating a few vertices' mirrors would cost more cache misses than it saves, so
// their arcs are found in an index of the whole graph, and read the masters.
import { countBytesRead } from '../../core/executor/task.ts';
import { evenSpan } from '../partitions/spans.ts';
import { viewArcs, type ArcPartition, type ArcView } from './arc-view.ts';
import type { ArcsByVertex } from './arcs-by-vertex.ts';
import type { SparseScan } from './loops.ts';
import { postLog } from './message-log.ts';
import { activeSides, type Side } from './program.ts';
import { stampOf, type Frontier } from './state.ts';
import type { PregelWorker } from './worker.ts';

/** Only the program's `activeSides` are indexed. */
export type ArcIndexes = Partial<Record<Side, ArcsByVertex>>;

/** Gives a function that sends along the arcs of the task's share of a frontier, and returns how many messages. */
export function sparseSender(
  worker: PregelWorker,
  arcs: readonly ArcPartition[],
  indexes: ArcIndexes,
  tasks: number,
): (frontier: Frontier) => number {
  const { task, compiled, state } = worker;
  const { heap } = task;
  const views: ArcView[] = [];
  const attributesIn: SparseScan['attributesIn'] = (p) => (views[p] ??= viewArcs(worker, p, arcs[p])).attributes;
  const scans = activeSides(state.program).map((side) => {
    const { offsets, otherEnds, partitionIds, edges } = indexes[side]!;
    const scan: SparseScan = {
      offsets: heap.view(offsets),
      otherEnds: heap.view(otherEnds),
      partitionIds: heap.view(partitionIds),
      edges: heap.view(edges),
      attributesIn,
    };
    return { scan, loop: side === 'sources' ? compiled.loops.scanSources : compiled.loops.scanTargets };
  });

  return ({ superstep, activeVertices, shipsMessages }) => {
    const [first, last] = evenSpan(activeVertices, task.partition, tasks);
    const stamp = stampOf(superstep);
    let scanned = 0;
    for (const { scan, loop } of scans) {
      const scanChunk = (from: number, to: number): number => (scanned += loop(scan, from, to, stamp, !!shipsMessages));
      for (let range = 0, before = 0; before < last; before += compiled.activeInRange[range++]) {
        const start = range * state.ranges.size - before;
        const end = Math.min(last, before + compiled.activeInRange[range]);
        worker.inChunks(start + Math.max(first, before), start + end, scanChunk);
      }
    }
    task.rows += scanned;
    countBytesRead(task, scanned * Int32Array.BYTES_PER_ELEMENT);
    worker.finishStream(task.partition);
    return postLog(compiled.log, worker.buffers, task.partition, state.ranges);
  };
}
