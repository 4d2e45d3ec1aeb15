import { rowReader } from '../../data/columns/read.ts';
import type { Batch, Schema } from '../../data/columns/types.ts';
import { defineTask, type TaskContext } from '../../core/executor/task.ts';
import { canonicalText, KeyIndex, partitionOfKey } from '../../rdd/keys.ts';
import { END, readRecords, type StoredRecords } from '../../rdd/records.ts';
import type { Pair } from '../../rdd/user-function.ts';
import { ValueWriter } from '../../data/values/index.ts';
import { noneMalformed, noteMalformed, type Malformed } from './malformed.ts';
import { nextRuns, stateReader, type Run, type StateChange } from './state-runs.ts';
import { openNarrowStep, operatorOf, type Expand, type KeyedStep, type NarrowStep } from './steps.ts';

/** The steps between two shuffles. The first stage receives the events, and each later one starts with a step by key. */
export interface Stage {
  keyed?: KeyedStep;
  steps: NarrowStep[];
  /** The step that it shuffles for. */
  next?: KeyedStep;
}

/** Some of a batch's events: encoded, or rows of a table. */
export type Piece =
  { records: StoredRecords; start?: number } | { batch: Batch; schema: Schema; start: number; end: number };

export interface StageOutput {
  /** One for each partition of the next stage, or else one. */
  buckets: StoredRecords[];
  state: Run[];
  /** How many of those runs the previous version had too. */
  kept: number;
  malformed: Malformed;
}

type Emit = (event: unknown) => void;

function readPieces(task: TaskContext, pieces: Piece[], emit: Emit): void {
  const count: Emit = (event) => {
    if (task.rows++ % 16 === 0) task.checkCancelled();
    emit(event);
  };
  for (const piece of pieces) {
    if ('records' in piece) {
      const next = readRecords(task, piece.records, piece.start);
      for (let event = next(); event !== END; event = next()) count(event);
    } else {
      const read = rowReader(task.heap, piece.batch, piece.schema, task);
      for (let row = piece.start; row < piece.end; row++) count(read(row));
    }
  }
}

function passingOverMalformed(expand: Expand, malformed: Malformed, emit: Emit): Emit {
  return (event) => {
    let results: unknown[];
    try {
      results = expand(event);
    } catch (error) {
      return noteMalformed(malformed, event, error);
    }
    for (const result of results) emit(result);
  };
}

/** Pieces come in the order of the source, so each key's values do too. */
function updateKeys(task: TaskContext, step: KeyedStep, { pieces, state, round }: Share, emit: Emit): StateChange[] {
  const index = new KeyIndex();
  const groups: unknown[][] = [];
  readPieces(task, pieces, (pair) => (groups[index.indexOf((pair as Pair)[0])] ??= []).push((pair as Pair)[1]));
  if (groups.length === 0) return [];
  const update = operatorOf(step).open(task, step.settings, round);
  const find = stateReader(task.heap, state);
  const changes: StateChange[] = [];
  index.keys.forEach((key, i) => {
    task.checkCancelled();
    const text = canonicalText(key);
    const previous = find(text);
    const next = update(key, groups[i], previous, emit);
    if (previous || next) changes.push([text, next]);
  });
  return changes;
}

/** One task's part of a stage. */
interface Share {
  pieces: Piece[];
  state: Run[];
  round: string;
}

/** It only reads the state that it is given, so running it again after a loss applies no event twice. */
export const stageTask = defineTask(
  'stream.stage',
  (task, { stage, partitions }: { stage: Stage; partitions: number }, share: Share): StageOutput => {
    const { keyed, steps, next } = stage;
    const malformed = noneMalformed();
    const buckets = Array.from({ length: next ? partitions : 1 }, () => ({ count: 0, writer: new ValueWriter(task) }));
    const chain = steps.map((step) => openNarrowStep(task, step, share.round));
    if (next) {
      const pairOf = operatorOf(next).pairing(task, next.settings);
      chain.push((event) => [pairOf(event)]);
    }
    const write: Emit = (event) => {
      const bucket = buckets[next ? partitionOfKey((event as Pair)[0], partitions) : 0];
      bucket.writer.write(event);
      bucket.count++;
    };
    const emit = chain.reduceRight<Emit>((later, expand) => passingOverMalformed(expand, malformed, later), write);
    if (!keyed) readPieces(task, share.pieces, emit);
    const { runs, kept } = nextRuns(task, share.state, keyed ? updateKeys(task, keyed, share, emit) : []);
    return {
      buckets: buckets.map(({ count, writer }) => ({ count, stream: writer.finish() })),
      state: runs,
      kept,
      malformed,
    };
  },
);
