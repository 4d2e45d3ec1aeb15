import type { Plan } from '../../engine/core/plan/plan.ts';
import { textFile } from '../../engine/rdd/sources.ts';
import type { SourceName } from '../../engine/sampling/dial-setting.ts';
import { readGraph } from '../../io/files/graphs/read-graph.ts';
import { readRatings } from '../../io/files/read-ratings.ts';
import { readTable } from '../../io/files/read-table.ts';
import { openTable } from '../../io/tables/operators/open.ts';

/** The file or saved table that a plan node reads, if it is a reader. */
export function sourceReadBy(plan: Plan): SourceName | undefined {
  const readsFile = [readTable, readRatings, readGraph, textFile].some((reader) => reader.matches(plan));
  if (!readsFile && !openTable.matches(plan)) return undefined;
  return { kind: readsFile ? 'file' : 'table', name: (plan.options as { name: string }).name };
}
