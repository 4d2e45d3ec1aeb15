import { defineTask } from '../../../engine/core/executor/task.ts';
import { degreesOf, type Degrees } from '../../../engine/graph/edges/degrees.ts';
import { defineOperator } from '../../../engine/core/plan/plan.ts';
import { countOf } from '../../../engine/core/common/wording.ts';
import type { FileParts } from './encode-text.ts';
import type { GraphInputs } from './graph-inputs.ts';
import { csvHeader, csvRows } from './write-csv.ts';

const countIsolated = defineTask('files.countIsolated', (task, { degree }: Degrees) =>
  task.heap.view(degree).reduce((isolated, edges) => isolated + (edges === 0 ? 1 : 0), 0),
);

/** With commas it is CSV with a header. Otherwise it is as SNAP's, where all but the edges is a comment. */
export const writeEdgeList = defineOperator(
  'graph.write.edgeList',
  async (
    job,
    inputs: GraphInputs,
    { sep, hasVertexFile }: { sep: string; hasVertexFile: boolean },
  ): Promise<FileParts> => {
    const [{ structure, vertexColumns }, edges] = await Promise.all([job.lower(inputs[0]), job.lower(inputs[2])]);
    if (!hasVertexFile) {
      const count = job.dataset({
        name: 'Count isolated vertices',
        task: countIsolated,
        shared: degreesOf(structure),
        partitions: 1,
      });
      const [isolated] = await job.summarize(count);
      const omitted = [
        vertexColumns.length > 1 && countOf(vertexColumns.length - 1, 'vertex column'),
        isolated > 0 && countOf(isolated, 'vertex without an edge', 'vertices without an edge'),
      ].filter(Boolean);
      if (omitted.length > 0)
        job.notify(
          `The edge list leaves out ${omitted.join(' and ')}. Name a second file for those, as in { vertices: 'vertices.csv' }.`,
        );
    }
    const direction = `# ${structure.directed ? 'Directed' : 'Undirected'} graph\n`;
    // A reader takes CSV to be directed, unless a column named type says otherwise.
    const goesWithoutSaying = structure.directed && !edges.schema.some(({ name }) => name.toLowerCase() === 'type');
    const header = csvHeader(edges.schema, sep);
    const fitsInComment = sep !== ',' && !/[\r\n]./s.test(header);
    return [
      sep === ',' && goesWithoutSaying ? '' : direction,
      fitsInComment ? `# ${header}` : header,
      ...csvRows(job, edges, sep),
    ];
  },
);
