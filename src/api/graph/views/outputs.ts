import type { PartitionStats } from '../../../engine/graph/operators/inspect-cut.ts';
import type { PregelTrace } from '../../../engine/graph/view/pregel-trace.ts';
import type { Placement, SketchEdge } from '../../../engine/graph/view/sketch.ts';

/** The small graph of a teaching view. Its vertices are in order of id. */
export interface SketchOutput {
  directed: boolean;
  labels: string[];
  /** Absent when the page should lay the graph out. */
  positions?: { x: number[]; y: number[] };
  edges: SketchEdge[];
  totalVertices: number;
  totalEdges: number;
}

/** A vertex cut. The figures are of the whole graph, even if only a part is drawn. */
export interface PartitionsOutput extends SketchOutput {
  kind: 'partitions';
  placements: Placement[];
  stats: PartitionStats;
}

export interface PregelOutput extends SketchOutput, PregelTrace {
  kind: 'pregel';
}
