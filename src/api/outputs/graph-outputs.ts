import type { PartitionStats } from '../../engine/graph/operators/partition-stats.ts';
import type { Roles } from '../../engine/graph/view/columns.ts';
import type { Bundle } from '../../engine/graph/view/edges-around.ts';
import type { EdgeCounts } from '../../engine/graph/view/excerpt.ts';
import type { PregelTrace } from '../../engine/graph/view/pregel-trace.ts';
import type { Placement, SketchEdge } from '../../engine/graph/view/sketch.ts';

/** Any value other than a number or null is sent as text. */
export type VertexValue = string | number | null;

export interface Vertices {
  ids: string[];
  /** Indexed by the view's column, and then by vertex. */
  values: VertexValue[][];
}

export interface GraphPart extends Vertices {
  /** Positions in `ids`. Parallel edges are merged. */
  edges: { sources: number[]; targets: number[] };
}

/** A graph, or the part of it that is worth drawing, with the vertices that matter most first. */
export interface GraphOutput extends GraphPart {
  kind: 'graph';
  handle?: string;
  directed: boolean;
  /** The first column is the id. */
  columns: { name: string; isNumeric: boolean; isGroup: boolean }[];
  /** Positions in `columns`. Without `x` and `y` the page lays the graph out. */
  roles: Roles<number>;
  /** That layout, in an output that the page kept from an earlier run. */
  positions?: { x: number[]; y: number[] };
  /** How many of the graph's edges the lines stand for. */
  drawnEdges: number;
  /** The other edges between the drawn vertices. */
  omittedEdges: Omit<EdgeCounts, 'drawn'>;
  /** Whether there is nothing more to draw. */
  isWhole: boolean;
  totalVertices: number;
  totalEdges: number;
}

export interface EdgeBundle extends Bundle {
  /** The attributes of one of the bundle's edges. */
  attributes: { name: string; value: VertexValue }[];
}

export interface Expansion extends GraphPart {
  /** For each of `edges`, the number of parallel edges that it stands for. */
  counts: number[];
  /** The number of neighbours that are still left out. */
  remaining: number;
}

export interface GraphQuestions {
  edgesAround: { request: { around: string; neighbors: string[] }; answer: EdgeBundle[] };
  /** The best matches in the whole graph, and how many there are. */
  findVertices: { request: { text: string }; answer: Vertices & { total: number } };
  /**
   * What to add to the `drawn` vertices: `around` itself if it is not among them, and then its best neighbours. The
   * edges index into `drawn` followed by the added vertices.
   */
  expandVertex: { request: { around: string; drawn: string[] }; answer: Expansion };
}

/** The small graph of a teaching view. Its vertices are in order of id. */
export interface SketchOutput {
  directed: boolean;
  labels: string[];
  /** Absent when the page should lay the graph out. */
  positions?: { x: number[]; y: number[] };
  edges: SketchEdge[];
  /** The names of the edges' `values`. */
  edgeColumns: string[];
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
