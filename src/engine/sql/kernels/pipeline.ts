import { defineTask, type TaskContext } from '../../core/executor/task.ts';
import { concatBatches } from '../../data/columns/concat.ts';
import { trimDictionaries } from '../../data/columns/trim-dictionaries.ts';
import type { Batch, DataType } from '../../data/columns/types.ts';
import { aggregateRows, type AggregateSpec } from '../aggregates/aggregate.ts';
import type { Bound } from '../bound.ts';
import { evaluate, selectRows } from '../codegen/evaluate.ts';
import { silencedTask } from '../codegen/udf.ts';
import type { Sampling } from '../logical.ts';
import { inSessionZone } from '../values/session-zone.ts';
import { lazyColumn, Rows } from '../vectors/rows.ts';
import { workspaceOf, type Workspace } from '../vectors/workspace.ts';
import { explodeRows, type ExplodeSpec } from './explode.ts';
import { limitGroups, type GroupLimitSpec } from './group-limit.ts';
import { inputRows } from './input.ts';
import type { JoinKey } from './join-keys.ts';
import { buildJoinTable, type JoinTable } from './join-table.ts';
import { joinRows, type JoinSpec } from './join.ts';
import { callPython, openPythonCalls, type PythonCalls, type PythonSpec } from './python.ts';
import type { JoinRange } from './range-index.ts';
import { sampleRows } from './sample.ts';
import { readRange, readShuffle, writeShuffle, type ShuffleBatch } from './shuffle.ts';
import { sortRows, topRows, type Keys } from './sort.ts';
import { windowRows, type WindowSpec } from './window.ts';

/** A narrow operation: it reads one partition only. */
export type Step =
  | { kind: 'filter'; condition: Bound }
  | { kind: 'project'; columns: Bound[] }
  | { kind: 'slice'; start: number; end: number }
  | { kind: 'sort'; keys: Keys; top?: number }
  | { kind: 'sample'; by: Bound[]; sampling: Sampling }
  | ({ kind: 'explode' } & ExplodeSpec)
  | ({ kind: 'python' } & PythonSpec)
  | ({ kind: 'aggregate' } & AggregateSpec)
  | ({ kind: 'window' } & WindowSpec)
  | ({ kind: 'group limit' } & GroupLimitSpec)
  | { kind: 'join'; spec: JoinSpec; build: JoinTable | ShuffleBatch[] };

/** Where a task's rows come from: its own batches, its share of a shuffle, or its range of sorted runs. */
export type Source =
  | { kind: 'batches' }
  | { kind: 'shuffle'; maps: ShuffleBatch[] }
  | { kind: 'range'; runs: Batch[]; keys: Keys; ranges: number; roundsUp?: boolean };

export type Sink =
  | { kind: 'batch' }
  | { kind: 'shuffle'; keys: Bound[]; partitions: number; isById?: boolean }
  | { kind: 'join table'; keys: JoinKey[]; range?: JoinRange };

export interface Pipeline {
  source: Source;
  types: DataType[];
  steps: Step[];
  sink: Sink;
  timeZone: string;
}

function tableFor(space: Workspace, { spec, build }: Extract<Step, { kind: 'join' }>): JoinTable {
  if (!Array.isArray(build)) return build;
  return buildJoinTable(
    space,
    inputRows(space, readShuffle(space, build, spec.buildTypes), spec.buildTypes),
    spec.buildKeys,
    spec.range,
  );
}

/** A lazy column calls on the one before it, so in a long chain of steps they are all made at this interval. */
const MAX_LAZY_STEPS = 100;

function runStep(space: Workspace, rows: Rows, step: Step, position: number, python: PythonCalls): Rows {
  space.task.checkCancelled();
  if (position > 0 && position % MAX_LAZY_STEPS === 0) for (const column of rows.columns) column.get();
  switch (step.kind) {
    case 'filter': {
      const positions = selectRows(space, rows, step.condition);
      return positions.length === rows.count ? rows : rows.pick(space, positions);
    }
    case 'project': {
      const columns = step.columns.map((column) =>
        column.kind === 'attribute'
          ? rows.columns[column.id]
          : lazyColumn(column.type, () => evaluate(space, rows, column)),
      );
      return new Rows(rows.count, columns);
    }
    case 'slice':
      return rows.slice(step.start, step.end);
    case 'sort':
      return step.top === undefined ? sortRows(space, rows, step.keys) : topRows(space, rows, step.keys, step.top);
    case 'sample':
      return sampleRows(space, rows, step.by, step.sampling);
    case 'explode':
      return explodeRows(space, rows, step);
    case 'python':
      return callPython(space, rows, step, python);
    case 'aggregate':
      return aggregateRows(space, rows, step);
    case 'window':
      return windowRows(space, rows, step);
    case 'group limit':
      return limitGroups(space, rows, step);
    case 'join':
      return joinRows(space, rows, tableFor(space, step), step.spec);
  }
}

function readSource(space: Workspace, { source, types }: Pipeline, batches: Batch[]): Batch {
  if (source.kind === 'batches') return concatBatches(space, types, batches);
  if (source.kind === 'shuffle') return readShuffle(space, source.maps, types);
  return readRange(space, source.runs, types, source.keys, source.ranges, source.roundsUp);
}

function runSteps(task: TaskContext, pipeline: Pipeline, batches: Batch[], python: PythonCalls): Batch {
  const space = workspaceOf(task);
  const input = inputRows(space, readSource(space, pipeline, batches), pipeline.types);
  const rows = pipeline.steps.reduce((current, step, i) => runStep(space, current, step, i, python), input);
  const { sink } = pipeline;
  if (sink.kind === 'join table') return buildJoinTable(space, rows, sink.keys, sink.range);
  const output =
    sink.kind === 'shuffle' ? writeShuffle(space, rows, sink.keys, sink.partitions, sink.isById) : rows.toBatch();
  return trimDictionaries(space, output);
}

/** The one task behind every query: it takes a partition through all the steps between two shuffles. */
export const runPipeline = defineTask(
  'sql.pipeline',
  async (task, pipeline: Pipeline, batches: Batch[]): Promise<Batch> => {
    const python = await openPythonCalls(
      task,
      pipeline.steps.filter((step) => step.kind === 'python'),
    );
    return inSessionZone(pipeline.timeZone, () => runSteps(task, pipeline, batches, python));
  },
);

/** `runPipeline` for a dry run, which discards what the user's functions print and add to accumulators. */
export const dryRunPipeline = defineTask(
  'sql.dryRun',
  async (task, pipeline: Pipeline, batches: Batch[]): Promise<Batch> => {
    const silenced = silencedTask(task);
    const output = await runPipeline.run(silenced, pipeline, batches);
    task.rows = silenced.rows;
    task.bytesRead = silenced.bytesRead;
    return output;
  },
);
