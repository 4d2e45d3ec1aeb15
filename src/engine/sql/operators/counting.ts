import type { Job } from '../../core/driver/job.ts';
import { sumOf } from '../../data/columns/concat.ts';
import { isLarge, rowsIn } from '../../data/columns/partitioning.ts';
import { tableSourceOf } from '../../data/columns/table-source.ts';
import { childrenOf, type Logical } from '../logical.ts';
import { toTable, type QueryRequest } from '../physical/query-execution.ts';

/** Drops a final sort. Sorts lower in the plan stay, because a sample depends on the order of its input. */
export function unordered(node: Logical): Logical {
  if (node.kind === 'project') return { ...node, child: unordered(node.child) };
  return node.kind === 'sort' ? node.child : node;
}

export function endsInSort(node: Logical): boolean {
  return node.kind === 'project' ? endsInSort(node.child) : node.kind === 'sort';
}

/** Whether the query reads large sources, other than through the steps for which `isExempt`. */
function readsLarge(root: Logical, isExempt: (node: Logical) => boolean): boolean {
  const nodes = new Set([root]);
  for (const node of nodes) if (!isExempt(node)) for (const child of childrenOf(node)) nodes.add(child);
  return isLarge([...nodes].flatMap((node) => (node.kind === 'scan' ? node.table.partitions : [])));
}

/** Whether its rows stream from large sources, so that to go through them all is to read those again. */
export function streamsLarge(node: Logical): boolean {
  return readsLarge(node, ({ kind }) => kind === 'aggregate' || kind === 'limit');
}

/** The count, if the source knows it and no step changes it. */
function knownRows(node: Logical): number | undefined {
  let source = node;
  while (source.kind === 'project' || (source.kind === 'sort' && source.top === undefined)) source = source.child;
  const rows = source.kind === 'scan' && !source.recursion ? tableSourceOf(source.table.partitions)?.rows : undefined;
  return rows && sumOf(rows);
}

export async function countOf(job: Job, { node }: QueryRequest): Promise<number> {
  const isStored = node.kind === 'scan' && !node.recursion && !isLarge(node.table.partitions);
  if (isStored && !tableSourceOf(node.table.partitions)?.isLazy) return rowsIn(job, node.table.partitions);
  return knownRows(node) ?? rowsIn(job, (await toTable(job, { node: unordered(node), columns: [] })).partitions);
}

/** For a query whose first rows have been computed: its count, unless that would take a pass over large sources. */
export async function cheapCountOf(job: Job, request: QueryRequest): Promise<number | undefined> {
  const { node } = request;
  if (streamsLarge(node)) return knownRows(node);
  if (!readsLarge(node, () => false)) return countOf(job, request);
  // With the same columns, this finds the shuffle that the first rows came from.
  return rowsIn(job, (await toTable(job, { ...request, node: unordered(node), isDryRun: true })).partitions);
}
