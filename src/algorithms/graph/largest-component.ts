import { defineTask } from '../../engine/core/executor/task.ts';
import { allocateZeros } from '../../engine/data/columns/scratch.ts';
import { defineGraphOperator, oneTask } from '../../engine/graph/graph.ts';
import { inducedSubgraph, type Flags } from '../../engine/graph/operators/induced-subgraph.ts';
import { weakComponents } from './connected-components.ts';
import type { Grouping } from './labels.ts';
import { strongGrouping } from './strong-components.ts';

const flagLargest = defineTask('components.largest', (task, grouping: Grouping): Flags => {
  const labels = task.heap.view(grouping.labels);
  const [sizes] = allocateZeros(task, 'i32', labels.length);
  const [flags, slice] = allocateZeros(task, 'u8', labels.length);
  for (let v = 0; v < labels.length; v++) sizes[labels[v]]++;
  let largest = labels[0];
  for (let v = 0; v < labels.length; v++) if (sizes[labels[v]] > sizes[largest]) largest = labels[v];
  for (let v = 0; v < labels.length; v++) if (labels[v] === largest) flags[v] = 1;
  task.rows = labels.length;
  return slice;
});

/** Among equally large components, it takes the one with the least id. */
export const largestComponent = defineGraphOperator(
  'largestComponent',
  (job, graph, { mode }: { mode: 'weak' | 'strong' }) => {
    const grouping = (mode === 'strong' ? strongGrouping : weakComponents)(job, graph.structure);
    return inducedSubgraph(job, graph, {
      vertices: [oneTask(job, 'Find the largest component', flagLargest, grouping)],
    });
  },
);
