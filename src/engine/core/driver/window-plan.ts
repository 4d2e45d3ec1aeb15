import { blocksIn, type Block, type Dataset, type StageRecipe } from './dataset.ts';
import type { JobState } from './job-state.ts';

/** What it would take, as the store is now, to bring some blocks past a reader. */
export interface WindowPlan {
  /** The missing blocks of each dataset, with inputs before the datasets that read them. */
  stages: { dataset: Dataset; blocks: Block[] }[];
  /** Datasets of which every block that will be read is there already. */
  found: Dataset[];
  /** What does not move with the window: the stages' shared inputs, and blocks of no known size. */
  held: Block[];
  /** How often each block will be read, by key. */
  reads: Map<string, number>;
  /** How many blocks will be read at each depth. */
  blocksAtDepth: number[];
}

/** Walks back from `wanted` through the own inputs of missing blocks. */
export function planWindows(job: JobState, wanted: readonly Block[]): WindowPlan {
  const stages = new Map<string, WindowPlan['stages'][number]>();
  const found = new Map<string, Dataset>();
  const held: Block[] = [];
  const reads = new Map<string, number>();
  const blocksAtDepth: number[] = [];
  const queue = [...wanted];
  for (const block of queue) {
    const earlier = reads.get(block.$fingerprint) ?? 0;
    reads.set(block.$fingerprint, earlier + 1);
    if (earlier > 0) continue;
    if (!block.flow) {
      held.push(block);
      continue;
    }
    blocksAtDepth[block.flow.depth] = (blocksAtDepth[block.flow.depth] ?? 0) + 1;
    const key = block.dataset.$fingerprint;
    const dataset = job.sources.get(key) ?? block.dataset;
    if (job.driver.store.bytesOf(block) !== undefined) {
      found.set(key, dataset);
      continue;
    }
    const { shared, own } = dataset.recipe as StageRecipe;
    if (!stages.has(key)) {
      stages.set(key, { dataset, blocks: [] });
      for (const input of blocksIn(shared)) held.push(input);
    }
    stages.get(key)!.blocks.push(block);
    for (const input of blocksIn(own[block.partition])) queue.push(input);
  }
  const depthOf = (blocks: Block[]): number => blocks.reduce((most, { flow }) => Math.max(most, flow!.depth), 0);
  const withDepths = [...stages.values()].map((stage) => ({ stage, depth: depthOf(stage.blocks) }));
  return {
    stages: withDepths.sort((a, b) => a.depth - b.depth).map(({ stage }) => stage),
    found: [...found].flatMap(([key, dataset]) => (stages.has(key) ? [] : dataset)),
    held,
    reads,
    blocksAtDepth,
  };
}

/** Blocks that are in memory may take this share of the budget and still be locked all at once. */
const MAX_LOCKED_SHARE = 1 / 2;

/** The share for blocks that their stage consumes: in windows, each makes room for the outputs that follow. */
const MAX_CONSUMED_SHARE = 1 / 32;

/** A missing block counts this many times over, since its size is a guess and making it takes room too. */
const MISSING_FACTOR = 2;

/** Whether `blocks` are too large to be locked all at once. */
export function needsWindows(job: JobState, blocks: readonly Block[], areConsumed = false): boolean {
  const { store } = job.driver;
  const flowing = new Set(blocks.filter(({ flow }) => flow));
  if (flowing.size < 2) return false;
  let bytes = 0;
  for (const block of flowing) bytes += store.bytesOf(block) ?? MISSING_FACTOR * block.flow!.bytes;
  return job.isShortOfMemory || bytes > (areConsumed ? MAX_CONSUMED_SHARE : MAX_LOCKED_SHARE) * store.memory.budget;
}
