/**
 * Pregel for users' own functions, with GraphX's semantics.
 *
 * Every vertex first gets the initial message. Then, while there are messages, the active arcs send and the receivers
 * run the vertex program; a vertex is active if it received a message. A superstep takes O(active arcs), unless
 * over a quarter are active. It then scans them all, with mirrors of just the columns that `sendMessage` reads.
 * Method: Malewicz and others, 2010; Gonzalez and others, 2014; Shun and Blelloch, 2013.
 */
import type { Job, Procedure } from '../../core/driver/job.ts';
import type { Closure } from '../../data/closures/closure.ts';
import { MAX_NEW_COLUMNS, throwTooManyColumns } from '../functions/collect-fields.ts';
import { throwUnknownColumn } from '../functions/rows.ts';
import { declaredColumns, analyzeReturns } from '../functions/source-analysis.ts';
import { joinTypedBatches, type TypedBatch } from '../functions/typed-batch.ts';
import { defineGraphOperator, withVertexBatch, type LoweredGraph } from '../graph.ts';
import { CheckpointedRun } from './checkpoints.ts';
import { describeRun, type RunInput } from './describe-run.ts';
import { withColumns, type ActiveDirection, type Functions } from './program.ts';
import { readColumnsTask } from './results.ts';
import { missingColumnsOf, Run } from './run.ts';
import { Step } from './superstep.ts';

export interface PregelSettings {
  functions: Required<Functions<Closure>>;
  /** The encoded initial message. Without one, the vertex program does not run before the first send. */
  initialMessage: Uint8Array | undefined;
  activeDirection: ActiveDirection;
  maxIter: number;
}

export interface PregelInput extends Pick<PregelSettings, 'initialMessage' | 'maxIter'> {
  run: RunInput;
  /** Columns that are read, that the graph lacks, and that the vertex program's source does not set. */
  unresolved: string[];
  /** The superstep by which every unresolved column must have been set. */
  deadline: number;
  /** New columns that the vertex program's source names. */
  declared: string[];
}

type PregelResult = TypedBatch & { unsentMessages: number };

/**
 * A function that the vertex program calls may add a column in any superstep. This limit stops a misspelt column name
 * from keeping a run going for ever.
 */
const MAX_SUPERSTEPS_TO_SET_A_COLUMN = 100;

export function checkUnresolvedColumns(
  { written }: Run,
  { run: { program, vertexColumns }, unresolved, declared }: PregelInput,
): void {
  const unset = unresolved.find((name) => !written.includes(program.columns.indexOf(name)));
  if (unset === undefined) return;
  const added = written.map((column) => program.columns[column]);
  throwUnknownColumn('pregel', 'vertex', unset, [
    ...new Set([...vertexColumns.map(({ name }) => name), ...declared, ...added]),
  ]);
}

/** Runs the program to its end, or stops and returns the names of columns that it sets and the state lacks. */
async function attempt(procedure: Procedure, run: Run, input: PregelInput): Promise<PregelResult | string[]> {
  const supersteps = new CheckpointedRun(procedure, run);
  let progress = run.beginning;
  let missingColumns: string[] = [];
  for (let { deadline } = input; progress.step !== Step.end && missingColumns.length === 0;) {
    if (progress.step === Step.send && progress.superstep >= deadline) {
      checkUnresolvedColumns(run, input);
      deadline = Infinity;
    }
    const [next, notes] = await supersteps.advance(progress, deadline);
    [progress, missingColumns] = [next, missingColumnsOf(notes)];
  }
  supersteps.dropCheckpoint();
  if (missingColumns.length > 0) return missingColumns;
  checkUnresolvedColumns(run, input);
  const shared = { setup: run.setup, columns: run.written };
  const batches = await run.stage({
    name: 'finish',
    task: readColumnsTask,
    shared,
    partitions: input.run.ranges.count,
  });
  return { ...(await joinTypedBatches(procedure, batches, [], input.declared)), unsentMessages: progress.messages };
}

/** The loops are compiled for a fixed set of columns, so a run restarts if it sets one that analysis did not find. */
export async function runWithRestarts<Result extends object>(
  procedure: Procedure,
  input: PregelInput,
  attemptOnce: (procedure: Procedure, run: Run, input: PregelInput) => Promise<Result | string[]>,
): Promise<Result> {
  for (let { program } = input.run; ;) {
    const runInput = { ...input.run, program };
    const run = await Run.open(procedure, runInput, input.maxIter, input.initialMessage);
    const result = await attemptOnce(procedure, run, { ...input, run: runInput });
    run.close();
    if (!Array.isArray(result)) return result;
    program = withColumns(program, result);
    if (program.columns.length > input.run.vertexColumns.length + MAX_NEW_COLUMNS) throwTooManyColumns('vertexProgram');
  }
}

export async function describePregel(job: Job, graph: LoweredGraph, settings: PregelSettings): Promise<PregelInput> {
  const { functions, activeDirection, initialMessage, maxIter } = settings;
  const run = await describeRun(job, graph, { name: 'Pregel', functions, activeDirection });
  const results = await analyzeReturns('vertexProgram', functions.vertexProgram);
  const unresolved = run.program.columns.filter(
    (name) => !graph.vertexColumns.some((column) => column.name === name) && !results.fields.includes(name),
  );
  const unread = results.fields.filter((name) => !run.program.columns.includes(name));
  return {
    run: { ...run, program: withColumns(run.program, unread) },
    unresolved,
    deadline: unresolved.length === 0 ? Infinity : results.isOpen ? MAX_SUPERSTEPS_TO_SET_A_COLUMN : 0,
    declared: declaredColumns(results, graph.vertexColumns),
    initialMessage,
    maxIter,
  };
}

function runPregel(procedure: Procedure, input: PregelInput): Promise<PregelResult> {
  return runWithRestarts(procedure, input, attempt);
}

export const pregel = defineGraphOperator('pregel', async (job, graph, settings: PregelSettings) => {
  const { maxIter } = settings;
  const result = job.procedure('Pregel', runPregel, await describePregel(job, graph, settings));
  const { fields, unsentMessages } = await job.summarize(result);
  if (unsentMessages > 0) {
    job.notify(`pregel stopped at maxIter = ${maxIter}, with ${unsentMessages} messages still to be delivered.`);
  }
  return withVertexBatch(graph, result, fields);
});
