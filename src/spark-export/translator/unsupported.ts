// The refusal for each operator that has no translation.
import type { Plan } from '../../engine/core/plan/plan.ts';
import { findAll } from '../../engine/core/common/nested-values.ts';
import type { ExpressionOf } from '../../engine/sql/syntax/ast.ts';
import type { Refusal } from '../translation.ts';

const ALGORITHMS =
  'The algorithms that are exported are pageRank, connectedComponents, stronglyConnectedComponents, largestComponent, ' +
  'triangleCount, shortestPaths, distancesFrom and the degrees.';
const JAVASCRIPT = 'takes a JavaScript function, which Spark cannot run.';
const FROM_TABLES = 'Compute it on g.vertices, g.edges or g.triplets with column expressions';

const ADVICE = new Map(
  Object.entries({
    'graph.mapVertices': `mapVertices ${JAVASCRIPT} Use g.vertices.withColumn, and g.joinVertices to put the column back.`,
    'graph.mapEdges graph.mapTriplets mapEdges mapTriplets': `Mapping edges ${JAVASCRIPT} ${FROM_TABLES}, and use Graph.fromEdges.`,
    'graph.subgraph': `subgraph ${JAVASCRIPT} Filter g.edges and g.vertices, and use Graph.fromEdges.`,
    'graph.groupEdges': `groupEdges ${JAVASCRIPT} Use g.edges.groupBy('src', 'dst').agg(...) and Graph.fromEdges.`,
    aggregateMessages: `aggregateMessages ${JAVASCRIPT} Use g.triplets.groupBy('dst.id').agg(...).`,
    pregel: `pregel ${JAVASCRIPT} ${ALGORITHMS}`,
    'graph.mask': "mask is not exported. Use g.edges.join(other.edges, ['src', 'dst'], 'semi') and Graph.fromEdges.",
    'graph.collectNeighbors':
      "Collecting neighbours is not exported. Use g.edges.groupBy('src').agg(F.collect_list('dst')).",
    'graph.routingTable': "routingTable describes Kindling's own partitions, so Spark has none. Leave this write out.",
    'Graph.generate':
      'A generated graph is not exported. Write its edges to a file in another notebook, and read that.',
    'svdPlusPlus ease popularity biases recommender': 'Of the recommenders, only ALS runs on Spark. Use ALS.fit.',
    'model.load': 'A saved model stays in Kindling. Train it in this notebook, with ALS.fit.',
    'splitByUser splitByTime': 'This split is not exported. Use randomSplit, or filter by the time.',
    table: 'Spark cannot read a table that Kindling saved. Write it as Parquet in another notebook, and read that.',
    saveAsTable: "Spark cannot write Kindling's saved tables. Use write.parquet.",
    'graph.write graph.write.edgeList':
      'A graph file is not exported. Write g.vertices and g.edges, each with write.csv or write.parquet.',
    EXPLAIN: "EXPLAIN describes Kindling's own plan. Leave this write out.",
  }).flatMap(([operators, advice]) => operators.split(' ').map((operator) => [operator, advice])),
);

const RDDS = 'An RDD runs JavaScript, which Spark cannot. Use spark.read, and DataFrame methods or SQL.';

export function adviceFor({ operator }: Plan): string {
  if (/^(rdd|sc)\./.test(operator)) return RDDS;
  if (/sample/i.test(operator))
    return 'This kind of sample is not exported. Use df.sample(fraction), or --sample to try the notebook out.';
  return ADVICE.get(operator) ?? `${operator} is not exported to Spark. ${ALGORITHMS}`;
}

/** A refusal for each JavaScript function in a relational node's expressions. */
export function refuseFunctions({ options, site }: Plan): Refusal[] {
  const isFunction = (part: object): part is ExpressionOf<'udf'> => 'kind' in part && part.kind === 'udf';
  return findAll(options, isFunction).map(({ place }) => ({
    site: place?.site ?? site,
    message:
      "Spark cannot run a JavaScript function. Write it as SQL or with F, as in filter('rating >= 4') or F.upper('title').",
  }));
}
