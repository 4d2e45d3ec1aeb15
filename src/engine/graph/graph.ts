import { KindlingError, suggest } from '../core/common/errors.ts';
import type { Block, Lazy } from '../core/driver/dataset.ts';
import type { Planner, Job } from '../core/driver/job.ts';
import { defineOperator, type Operator } from '../core/driver/operator.ts';
import type { Task } from '../core/executor/task.ts';
import type { Plan } from '../core/plan/plan.ts';
import type { Batch, Column, DataType, Field } from '../data/columns/types.ts';
import type { IdIndex } from '../data/ids/id-index.ts';
import type { EdgePartition } from './partitions/edge-partition.ts';
import type { Partitioning } from './partitions/strategies.ts';
import type { VertexRanges } from './partitions/vertex-ranges.ts';

/** The vertices are numbered from 0 in the order of their ids, so the least index is also the least id. */
export interface VertexSet {
  idType: DataType;
  index: Block<IdIndex>;
  ranges: VertexRanges;
}

/** A graph without its attributes. Graphs that differ only in those share it. */
export interface Structure {
  /**
   * The planner of the plan node that made the structure. Indexes are planned through it, so that they belong to that
   * node and survive the `unpersist` of a result that used them.
   */
  planner: Planner;
  directed: boolean;
  vertices: VertexSet;
  partitioning: Partitioning;
  /** Edges with the same source and target are always in the same partition. */
  partitions: readonly Block<EdgePartition>[];
}

/** A reference to one column of a batch. `Rows` is a block on the driver, and the batch itself in a task. */
export interface ColumnAt<Rows = Block<Batch>> {
  batch: Rows;
  column: number;
}

export interface VertexField extends Field {
  /** Whether the values name groups, such as communities, so that a picture must not treat numbers as amounts. */
  isGroup?: boolean;
}

export type NamedColumn<Rows = Block<Batch>> = VertexField & ColumnAt<Rows>;

/** For each edge partition, one row for each of its edges. */
export interface EdgeColumn extends Field {
  parts: readonly ColumnAt[];
}

/** What every plan that stands for a graph lowers to. */
export interface LoweredGraph {
  structure: Structure;
  /** Each has one row for every vertex. The first is `id`. */
  vertexColumns: readonly NamedColumn[];
  /** Without `src` and `dst`, which the structure holds. */
  edgeColumns: readonly EdgeColumn[];
}

/** The names of the datasets that hold vertex columns, for operators that also make datasets of edges. */
export const VERTEX_DATASETS = { joined: 'Join the vertex columns', thinned: 'Keep the chosen vertices' };

export function columnAt({ batch, column }: ColumnAt<Batch>): Column {
  return batch.columns[column];
}

/** The column at one position of several batches. */
export function edgeColumn({ name, type }: Field, batches: readonly Block<Batch>[], column = 0): EdgeColumn {
  return { name, type, parts: batches.map((batch) => ({ batch, column })) };
}

/** The parts of edge columns that belong to one partition. */
export function partsOf(columns: readonly EdgeColumn[], partition: number): NamedColumn[] {
  return columns.map(({ name, type, parts }) => ({ name, type, ...parts[partition] }));
}

/** `owner` completes "... no column", as in "The vertices have". */
export function findColumn<T extends Field>(columns: readonly T[], name: string, owner: string): T {
  const found =
    columns.find((column) => column.name === name) ??
    columns.find((column) => column.name.toLowerCase() === name.toLowerCase());
  if (found) return found;
  const names = columns.map((column) => column.name);
  throw new KindlingError(`${owner} no column "${name}". ${suggest(name, names)}`);
}

/** A column that has the name of an earlier one takes its place. */
function mergeByName<T extends Field>(columns: readonly T[], added: readonly T[]): T[] {
  return [...new Map([...columns, ...added].map((column) => [column.name, column])).values()];
}

export function withVertexColumns(graph: LoweredGraph, added: readonly NamedColumn[]): LoweredGraph {
  if (added.some(({ name }) => name === 'id')) {
    throw new KindlingError('The vertex column "id" cannot be replaced. Give the new column another name.');
  }
  return { ...graph, vertexColumns: mergeByName(graph.vertexColumns, added) };
}

export function withEdgeColumns(graph: LoweredGraph, added: readonly EdgeColumn[]): LoweredGraph {
  const end = added.find(({ name }) => name === 'src' || name === 'dst');
  if (end) {
    throw new KindlingError(`The edge column "${end.name}" cannot be replaced. Give the new column another name.`);
  }
  return { ...graph, edgeColumns: mergeByName(graph.edgeColumns, added) };
}

/** Adds the columns of a batch that has one row for each vertex. */
export function withVertexBatch(
  graph: LoweredGraph,
  batch: Block<Batch>,
  fields: readonly VertexField[],
): LoweredGraph {
  return withVertexColumns(
    graph,
    fields.map((field, column) => ({ ...field, batch, column })),
  );
}

export type GraphPlan = Plan<LoweredGraph>;

/** Declares an operator whose one input is a graph. */
export function defineGraphOperator<Options, Lowered>(
  name: string,
  lower: (job: Job, graph: LoweredGraph, options: Options) => Lowered | Promise<Lowered>,
): Operator<[GraphPlan], Options, Lowered> {
  return defineOperator(name, async (job, [input]: [GraphPlan], options: Options) =>
    lower(job, await job.lower(input), options),
  );
}

/** The kept result of a stage that has a single task. */
export function oneTask<Shared, Output>(
  planner: Planner,
  name: string,
  task: Task<Shared, undefined, Output>,
  shared: NoInfer<Lazy<Shared>>,
): Block<Output> {
  return planner.dataset({ name, task, shared, partitions: 1, retention: 'kept' }).blocks[0];
}
