import { combinedInOrder, type Pile } from '../../core/driver/combine.ts';
import type { Block } from '../../core/driver/dataset.ts';
import { expectedBytesOf } from '../../core/driver/flow.ts';
import type { Planner } from '../../core/driver/job.ts';
import { evenRanges } from '../../data/columns/partitioning.ts';
import type { Batch } from '../../data/columns/types.ts';
import { combineOutputs } from '../kernels/combine.ts';
import type { Sink } from '../kernels/pipeline.ts';
import type { Physical } from './physical.ts';

// Partial aggregates and top-k are combined from the left, as their last step does. So when and whether that happens may
// depend on the memory budget, and no bit of the result changes. The shares below are of that budget.

/** Partial results that take no more than this are left as they are. */
const MAX_UNCOMBINED_SHARE = 1 / 4;

/** A round of combining is worth its cost once this much has arrived. */
const ROUND_SHARE = 1 / 8;

/** A round holds its inputs and its outputs at once. Beyond this it would not fit, where the inputs alone still may. */
const MAX_ROUND_SHARE = 3 / 4;

/** Every task of the last stage visits each block, so even small ones are combined when there are this many. */
const MAX_PENDING_BLOCKS = 128;

const TASKS_PER_ROUND = 16;

/** A lone task copies all that it reads, where several each copy a part, so it is given this many times less. */
const LONE_TASK_FACTOR = 3;

function isDue(pile: Pile, budget: number, tasks: number): boolean {
  const { combinedBytes, pendingBytes, pendingBlocks, growth, bytesToCome } = pile;
  if (2 * combinedBytes + (1 + growth) * pendingBytes > MAX_ROUND_SHARE * budget) return false;
  if (pendingBlocks >= MAX_PENDING_BLOCKS && pendingBytes >= combinedBytes) return true;
  const room = tasks === 1 ? budget / LONE_TASK_FACTOR : budget;
  const wouldPileUp = combinedBytes + pendingBytes + bytesToCome > MAX_UNCOMBINED_SHARE * room;
  return wouldPileUp && pendingBytes >= ROUND_SHARE * room;
}

/** The size of the sources from which rows reach `plan` without a shuffle. */
export function expectedBytesBelow(plan: Physical): number {
  let bytes = 0;
  const nodes = [plan];
  for (const node of nodes) {
    if (node.kind === 'scan') bytes += expectedBytesOf(node.table.partitions);
    else if (node.kind === 'union') nodes.push(...node.inputs);
    else if (node.kind === 'step' || node.kind === 'join') nodes.push(node.inputs[0]);
  }
  return bytes;
}

/** Whether a shuffle or a gather is of partial results that could take much of the memory. */
export function mayPileUp(planner: Planner, { combine, inputs: [input] }: Physical): boolean {
  return combine !== undefined && expectedBytesBelow(input) > MAX_UNCOMBINED_SHARE * planner.memoryBudget;
}

/** The `blocks` that a shuffle or a gather reads, with its `combine` applied to the earlier ones whenever they pile up. */
export function combinedBy<B extends Batch>(
  planner: Planner,
  plan: Physical,
  blocks: readonly Block<B>[],
  { sink, timeZone }: { sink: Sink; timeZone: string },
): Block<B[]> {
  const budget = planner.memoryBudget;
  return combinedInOrder(planner, blocks as readonly Block<Batch>[], {
    name: 'Combine partial results',
    operators: [{ name: 'Combine', site: plan.origin?.site }],
    task: combineOutputs,
    options: { types: plan.layout.map(({ type }) => type), steps: [plan.combine!], sink, timeZone },
    partitions: evenRanges(plan.partitions, Math.min(plan.partitions, TASKS_PER_ROUND)),
    isDue: (pile) => isDue(pile, budget, plan.partitions),
  }) as Block<B[]>;
}
