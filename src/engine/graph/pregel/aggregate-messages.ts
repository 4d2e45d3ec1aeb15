// aggregateMessages is one superstep of Pregel with no vertex program: its merged messages are the result.
import type { Procedure } from '../../core/driver/job.ts';
import type { Closure } from '../../data/closures/closure.ts';
import { buildColumn } from '../../data/columns/build.ts';
import { NULL } from '../../data/columns/data-types.ts';
import type { Table } from '../../data/columns/types.ts';
import { columnsNamed } from '../functions/rows.ts';
import { joinTypedBatches, type TypedBatch } from '../functions/typed-batch.ts';
import { defineGraphOperator } from '../graph.ts';
import { vertexTable } from '../operators/tables.ts';
import { vertexRanges } from '../partitions/vertex-ranges.ts';
import { describeRun, type RunInput } from './describe-run.ts';
import type { Functions } from './program.ts';
import { readMessagesTask } from './results.ts';
import { Run } from './run.ts';
import { Step } from './superstep.ts';

async function runAggregation(procedure: Procedure, input: RunInput): Promise<TypedBatch> {
  const run = await Run.open(procedure, input, 0);
  let progress = run.beginning;
  while (progress.step !== Step.end) [progress] = await run.advance(progress);
  const [id] = input.vertexColumns;
  if (progress.messages === 0) {
    const fields = [
      { name: 'id', type: id.type },
      { name: 'message', type: NULL },
    ];
    return { rows: 0, fields, columns: fields.map(({ type }) => buildColumn(procedure, type, [])) };
  }
  const batches = await run.stage({
    name: 'merge',
    task: readMessagesTask,
    shared: { setup: run.setup, id },
    partitions: input.ranges.count,
    repeatable: false,
  });
  run.close();
  return joinTypedBatches(
    procedure,
    batches.filter(({ rows }) => rows > 0),
    [],
  );
}

export const aggregateMessages = defineGraphOperator(
  'aggregateMessages',
  async (job, graph, functions: Functions<Closure>): Promise<Table> => {
    const run = await describeRun(job, graph, { name: 'aggregateMessages', functions, activeDirection: 'in' });
    columnsNamed('sendMessage', 'vertex', run.program.columns, graph.vertexColumns);
    const batch = job.procedure('aggregateMessages', runAggregation, run);
    const { rows, fields } = await job.summarize(batch);
    return vertexTable(
      job,
      vertexRanges(rows),
      fields.map((field, column) => ({ ...field, batch, column })),
    );
  },
);
