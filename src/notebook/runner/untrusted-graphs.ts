import * as v from 'valibot';

const text = v.string();
const texts = v.array(text);
const count = v.pipe(v.number(), v.minValue(0));
const counts = v.array(count);
const numbers = v.array(v.number());

const value = v.union([text, v.number(), v.nan(), v.null()]);
const vertices = { ids: texts, values: v.array(v.array(value)) };
const part = { ...vertices, edges: v.object({ sources: counts, targets: counts }) };

export const GRAPH_ANSWERS = {
  findVertices: v.object({ ...vertices, total: count }),
  edgesAround: v.array(
    v.object({ neighbor: count, isOutgoing: v.boolean(), count, attributes: v.array(v.object({ name: text, value })) }),
  ),
  expandVertex: v.object({ ...part, remaining: count }),
};

const sketch = {
  directed: v.boolean(),
  labels: texts,
  positions: v.optional(v.object({ x: numbers, y: numbers })),
  edges: v.array(v.object({ from: count, to: count, partition: count, count })),
  totalVertices: count,
  totalEdges: count,
};

const costs = { edgesPerPartition: counts, replicationFactor: count };

/** The shapes of the outputs that draw a graph. */
export const GRAPH_FIELDS_BY_KIND = {
  graph: {
    ...part,
    directed: v.boolean(),
    columns: v.array(v.object({ name: text, isNumeric: v.boolean() })),
    roles: v.record(v.picklist(['size', 'color', 'label', 'x', 'y']), count),
    isWhole: v.boolean(),
    totalVertices: count,
    totalEdges: count,
  },
  partitions: {
    ...sketch,
    placements: v.array(v.object({ master: count, mirrors: counts, home: count })),
    stats: v.object({
      ...costs,
      strategy: text,
      mirrorsPerPartition: counts,
      edgeCut: v.object({ ...costs, cutEdges: count }),
    }),
  },
  pregel: {
    ...sketch,
    columns: texts,
    before: v.array(texts),
    supersteps: v.array(
      v.object({
        received: v.array(v.object({ to: count, text })),
        values: v.array(texts),
        changed: counts,
        sent: v.array(v.object({ from: count, to: count, isToSource: v.boolean(), text })),
        sentCount: count,
      }),
    ),
    ending: v.picklist(['converged', 'maxIter', 'tooLong']),
  },
};
