import { fingerprint, type Fingerprinted } from '../common/fingerprint.ts';
import { findAll, replaceAll } from '../common/nested-values.ts';
import type { Site } from '../common/site.ts';
import type { StageOperator } from '../events/stage-operators.ts';
import type { Task } from '../executor/task.ts';
import type { Slice } from '../memory/slice.ts';
import type { Plan } from '../plan/plan.ts';
import { flowOf, type Flow } from './flow.ts';
import type { Procedure } from './job.ts';

/**
 * How long a block stays when nobody is reading it: `kept` until memory runs short; `recent` likewise, unless its line of
 * the notebook has made many newer ones; `job` until the job or procedure that used it ends; `once` no longer than its
 * first reader.
 */
export type Retention = 'kept' | 'recent' | 'job' | 'once';

export function outlastsJobs(retention: Retention): boolean {
  return retention === 'kept' || retention === 'recent';
}

type Leaf = string | number | bigint | boolean | null | undefined | Slice | Fingerprinted | ArrayBufferView | Date;

/** A task's input as the driver writes it: a block may stand for any value, and a dataset for an array of values. */
export type Lazy<T> =
  | T
  | Block<T>
  | (T extends Leaf
      ? never
      : T extends readonly (infer Element)[]
        ? Dataset<Element> | readonly Lazy<Element>[]
        : { [K in keyof T]: Lazy<T[K]> });

/** A value with its blocks and datasets replaced by what they hold. */
export type Resolved<T> =
  T extends Dataset<infer Value>
    ? Value[]
    : T extends Block<infer Value>
      ? Value
      : T extends Leaf | Map<unknown, unknown> | Set<unknown>
        ? T
        : T extends object
          ? { [K in keyof T]: Resolved<T[K]> }
          : T;

/** A block's value without its slices, which may be freed at any time when the block is not held. */
export type Summary<T> = T extends Slice
  ? Pick<T, '$slice' | 'length'>
  : T extends Leaf
    ? T
    : T extends object
      ? { [K in keyof T]: Summary<T[K]> }
      : T;

export interface StageSpec<Shared = unknown, Own = unknown, Output = unknown> {
  /** For the monitor, such as "Parse ratings.csv". */
  name: string;
  /** For the monitor, where the stage does the work of other plan nodes than the one that describes it. */
  operators?: readonly StageOperator[];
  task: Task<Shared, Own, Output>;
  shared: NoInfer<Lazy<Shared>>;
  /** Each task's own input; or just their number, if they have none. */
  partitions: NoInfer<readonly Lazy<Own>[] | (undefined extends Own ? number : never)>;
  /** The tasks' relative costs, for the scheduler. By default, the size of their own input. */
  weights?: readonly number[];
  /** Sees each task's output on the driver before it is stored. If it throws, the task has failed. */
  check?: (partition: number, output: NoInfer<Output>) => void;
}

export interface DatasetSpec<Shared, Own, Output> extends StageSpec<Shared, Own, Output> {
  /** By default, `job`. */
  retention?: Retention;
  /**
   * For a source: a rough size of all its blocks, which is no part of the key. Datasets whose tasks read its blocks
   * inherit it, and are computed a few partitions at a time when it is large.
   */
  expectedBytes?: number;
  /**
   * For a stage that is the last to need its tasks' own inputs: each is dropped as soon as it has been read, unless it is
   * pinned or has another reader. It is no part of the key.
   */
  consumesInputs?: boolean;
}

/** A stage's task and inputs, with their types erased. */
export interface StageRecipe {
  task: string;
  shared: unknown;
  own: readonly unknown[];
  weights: readonly number[] | undefined;
  check?(partition: number, output: unknown): void;
}

export function recipeOf<Shared, Own, Output>(spec: StageSpec<Shared, Own, Output>): StageRecipe {
  const { task, shared, partitions, weights, check } = spec;
  const own = typeof partitions === 'number' ? Array.from({ length: partitions }) : (partitions as unknown[]);
  return { task: task.name, shared, own, weights, check };
}

export type ProcedureRecipe = (procedure: Procedure, partition: number) => unknown;

export function procedureKey(name: string, input: unknown): string {
  return fingerprint([name, input]);
}

interface DatasetDescription {
  $fingerprint: string;
  name: string;
  partitions: number;
  retention: Retention;
  plan: Plan;
  operators: readonly StageOperator[];
  recipe: StageRecipe | ProcedureRecipe;
  expectedBytes?: number;
  consumesInputs?: boolean;
  viewed?: readonly Block[];
}

/**
 * Partitions and the recipe that makes them: the lineage. It holds no data. The driver computes a partition when a
 * task needs it and the block store lacks it, whether it never existed, was evicted or died with an executor.
 */
export class Dataset<T = unknown> implements Fingerprinted {
  readonly $fingerprint: string;
  readonly name: string;
  readonly retention: Retention;
  /** The plan node whose lowering made it. */
  readonly plan: Plan;
  readonly operators: readonly StageOperator[];
  readonly recipe: StageRecipe | ProcedureRecipe;
  readonly consumesInputs: boolean;
  /** For a view, the blocks that it rearranges. See `Planner.views`. */
  readonly viewed: readonly Block[] | undefined;
  readonly blocks: readonly Block<T>[];

  constructor(description: DatasetDescription) {
    const { $fingerprint, name, partitions, retention, plan, operators, recipe, expectedBytes } = description;
    this.$fingerprint = $fingerprint;
    this.name = name;
    this.retention = plan.isTransient && retention !== 'once' ? 'job' : retention;
    this.plan = plan;
    this.operators = operators;
    this.recipe = recipe;
    this.consumesInputs = description.consumesInputs ?? false;
    this.viewed = description.viewed;
    const share = expectedBytes === undefined ? undefined : expectedBytes / partitions;
    const flowAt = (partition: number): Flow | undefined =>
      typeof recipe === 'function' ? undefined : flowOf(blocksIn(recipe.own[partition]), share);
    this.blocks = Array.from({ length: partitions }, (_, partition) => new Block(this, partition, flowAt(partition)));
  }

  /** The line that it is the result of. */
  get site(): Site | undefined {
    return this.plan.cached ? this.plan.site : this.operators.at(-1)?.site;
  }
}

/** One partition of a dataset. */
export class Block<T = unknown> implements Fingerprinted {
  readonly $fingerprint: string;
  /** Never present: it only carries the type. */
  declare readonly holds?: T;

  constructor(
    readonly dataset: Dataset<T>,
    readonly partition: number,
    readonly flow: Flow | undefined,
  ) {
    this.$fingerprint = `${dataset.$fingerprint}/${partition}`;
  }
}

export function isReference(value: object): value is Dataset | Block {
  return value instanceof Dataset || value instanceof Block;
}

export function blocksIn(value: unknown): Block[] {
  return findAll(value, isReference).flatMap((found) => (found instanceof Dataset ? found.blocks : [found]));
}

/** `value` with the contents of its blocks and datasets in their places. */
export function resolveWith(value: unknown, contentOf: (block: Block) => unknown): unknown {
  return replaceAll(value, isReference, (found) =>
    found instanceof Dataset ? found.blocks.map(contentOf) : contentOf(found),
  );
}

/** A block that has been computed, as the block store holds it. */
export interface StoredBlock {
  readonly key: string;
  readonly datasetKey: string;
  readonly datasetName: string;
  /** The cell and line that made it, as in "cell:3". */
  readonly line: string;
  readonly value: unknown;
  readonly bytes: number;
  readonly allocations: readonly number[];
  /** A kept result that is a small part of what was read to make it. */
  readonly isDistilled: boolean;
  /** The block is lost when this executor dies. A block that the driver uploaded has no owner. */
  readonly owner: number | undefined;
  /** The job that made it. */
  readonly job: number;
  retention: Retention;
  /** The plan node that used it last, for `unpersist`. */
  planId: number;
  /** Stages and results that are reading it now. */
  readers: number;
  /** Running jobs and procedures that have used it. */
  users: number;
}
