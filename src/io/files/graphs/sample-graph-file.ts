import { defineOperator } from '../../../engine/core/driver/operator.ts';
import type { LoweredGraph } from '../../../engine/graph/graph.ts';
import type { Plan } from '../../../engine/core/plan/plan.ts';
import { sampleGraphSource, type SourceSampling } from '../../../engine/sampling/source.ts';
import type { GraphRead } from './graph-file.ts';
import { readGraphTables } from './read-graph.ts';

/** Samples what `spark.read.graph` reads. It starts from the file's rows, since the whole graph may not fit. */
export const sampleGraphFile = defineOperator(
  'sample.graph',
  async (job, [reader]: [Plan<LoweredGraph>], sampling: SourceSampling) =>
    sampleGraphSource(job, await readGraphTables(job, reader.options as GraphRead), sampling),
);
