import { defaultPartitionCount } from '../../data/columns/partitioning.ts';
import type { Table } from '../../data/columns/types.ts';
import { boundText, positionIn, rewrite, type Attribute, type Bound } from '../bound.ts';
import type { JoinKey } from '../kernels/join-keys.ts';
import type { JoinSpec } from '../kernels/join.ts';
import type { Step } from '../kernels/pipeline.ts';
import type { JoinRange } from '../kernels/range-index.ts';
import type { Keys } from '../kernels/sort.ts';
import { attributesOf, type Logical, type NamedExpression } from '../logical.ts';
import { describeProject } from './describe.ts';

/** A physical plan. A `step`, and a `join`'s probe side, share a task with their input. Other nodes start a stage. */
export type Physical = {
  /** For `explain` and the monitor. */
  name: string;
  detail: string;
  /** The logical step that it is part of, which knows its line. */
  origin?: Logical;
  inputs: Physical[];
  /** The columns of its rows, in order. */
  layout: Attribute[];
  partitions: number;
  /** For a shuffle or a gather of partial results: a step that reduces the first of them to fewer rows. */
  combine?: Step;
} & (
  | { kind: 'scan'; table: Table; positions: number[] }
  | { kind: 'step'; step: Step }
  | { kind: 'join'; spec: JoinSpec }
  | { kind: 'broadcast'; keys: JoinKey[]; range: JoinRange | undefined }
  | { kind: 'shuffle'; keys: Bound[]; isById?: boolean }
  /** A range shuffle. Each partition of its input is already sorted. With `roundsUp`, the earlier ranges get the odd rows. */
  | { kind: 'range'; keys: Keys; roundsUp?: boolean }
  /** Coalesces neighbouring partitions. With `minRows`, it computes only enough of the first to hold that many rows. */
  | { kind: 'gather'; minRows?: number }
  | { kind: 'union' }
);

/** Replaces the ids of an expression's attributes with their positions in the layout, by which a task reads them. */
export function bindReferences<B extends Bound>(expression: B, { layout }: Pick<Physical, 'layout'>): B {
  return rewrite(expression, (part) =>
    part.kind === 'attribute' ? { ...part, id: positionIn(layout, part) } : undefined,
  ) as B;
}

export function localKeys(keys: Keys, input: Physical): Keys {
  return keys.map((key) => ({ ...key, expression: bindReferences(key.expression, input) }));
}

/** A task that sorts or indexes this many rows works within its core's cache. */
const ROWS_PER_CACHED_PARTITION = 150_000;

/** How many partitions a shuffle has whose rows are then sorted or joined. */
export function partitionsForRows(rows: number): number {
  return defaultPartitionCount(rows, ROWS_PER_CACHED_PARTITION);
}

export function withStep(
  input: Physical,
  step: Step,
  { name, detail, layout = input.layout }: { name: string; detail: string; layout?: Attribute[] },
): Physical {
  return { kind: 'step', name, detail, inputs: [input], step, layout, partitions: input.partitions };
}

export function projected(input: Physical, kept: Attribute[], computed: NamedExpression[] = []): Physical {
  const layout = [...kept, ...attributesOf(computed)];
  if (layout.length === input.layout.length && layout.every(({ id }, i) => id === input.layout[i].id)) return input;
  const columns = [...kept, ...computed.map(({ expression }) => expression)].map((column) =>
    bindReferences(column, input),
  );
  return withStep(
    input,
    { kind: 'project', columns },
    { name: 'Project', detail: describeProject(kept, computed), layout },
  );
}

export function shuffled(input: Physical, keys: Bound[], partitions: number, isById?: boolean): Physical {
  const detail = `${keys.length > 0 ? `by ${isById ? '' : 'hash of '}${keys.map(boundText).join(', ')}` : 'round robin'}, into ${partitions} partitions`;
  return {
    kind: 'shuffle',
    name: 'Shuffle',
    detail,
    inputs: [input],
    keys: keys.map((key) => bindReferences(key, input)),
    isById,
    layout: input.layout,
    partitions,
  };
}

/** `exchange` is `input` shuffled or gathered, or `input` itself if that was not needed. */
export function withCombine(exchange: Physical, input: Physical, combine: Step): Physical {
  return exchange === input ? input : { ...exchange, combine };
}

export function gathered(input: Physical, partitions = 1, minRows?: number): Physical {
  if (input.partitions > 0 && input.partitions <= partitions) return input;
  const detail = `into ${partitions === 1 ? 'one partition' : `${partitions} partitions`}${minRows === undefined ? '' : `, until there are ${minRows} rows`}`;
  return { kind: 'gather', name: 'Gather', detail, inputs: [input], minRows, layout: input.layout, partitions };
}
