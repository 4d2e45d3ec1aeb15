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
import { describeRun, Run, type RunInput } from './run.ts';
import type { Functions } from './state.ts';
import { deliveriesFor, sendMessages } from './superstep.ts';
import { readMessagesTask } from './tasks.ts';

async function runAggregation(procedure: Procedure, input: RunInput): Promise<TypedBatch> {
  const run = await Run.open(procedure, input, 1);
  const [sent, metrics] = await sendMessages(run, await run.start(undefined), run.limits);
  procedure.reportIteration(1, metrics);
  const [id] = input.vertexColumns;
  const shared = { setup: run.setup, id };
  const batches = await run.stage({ name: 'merge', task: readMessagesTask, shared, partitions: deliveriesFor(sent) });
  run.close();
  if (batches.length > 0) return joinTypedBatches(procedure, batches, []);
  const fields = [
    { name: 'id', type: id.type },
    { name: 'message', type: NULL },
  ];
  return { rows: 0, fields, columns: fields.map(({ type }) => buildColumn(procedure, type, [])) };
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
