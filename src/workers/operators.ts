// Registers every operator and task, for each thread that may run a driver or an executor. A module that defines
// either must be listed here or be imported by one that is. None may import the API, which only the kernel needs.

import '../engine/core/driver/checkpoint.ts';
import '../engine/graph/operators/collect-neighbors.ts';
import '../engine/graph/operators/generators.ts';
import '../engine/graph/operators/group-edges.ts';
import '../engine/graph/operators/mask.ts';
import '../engine/graph/operators/partition-stats.ts';
import '../engine/graph/pregel/aggregate-messages.ts';
import '../engine/graph/view/edges-around.ts';
import '../engine/graph/view/expand.ts';
import '../engine/graph/view/pregel-trace.ts';
import '../engine/graph/view/search.ts';
import '../engine/rdd/narrow.ts';
import '../engine/rdd/sources.ts';
import '../engine/rdd/to-table.ts';
import '../engine/rdd/wide.ts';
import '../engine/sampling/size.ts';
import '../engine/sampling/source.ts';
import '../engine/sql/browse/dataframe-browser.ts';
import '../engine/sql/browse/dataframe-summary.ts';
import '../engine/sql/operators/assignment.ts';
import '../engine/sql/operators/columns.ts';
import '../engine/sql/operators/combining.ts';
import '../engine/sql/operators/describe-columns.ts';
import '../engine/sql/operators/grouping.ts';
import '../engine/sql/operators/missing-values.ts';
import '../engine/sql/operators/rows.ts';
import '../engine/sql/operators/summaries.ts';
import '../engine/streaming/batch/keyed-steps.ts';
import '../engine/streaming/batch/micro-batch.ts';

import '../io/files/graphs/sample-graph-file.ts';
import '../io/files/inspect/inspect.ts';
import '../io/files/read-ratings.ts';
import '../io/files/text/text-file.ts';
import '../io/files/write/spreadsheet.ts';
import '../io/files/write/write-graph.ts';
import '../io/files/write/write-json.ts';
import '../io/files/write/write-parquet.ts';
import '../io/files/write/write-text.ts';
import '../io/tables/operators/backup.ts';
import '../io/tables/operators/catalog.ts';
import '../io/tables/operators/maintenance.ts';
import '../io/tables/operators/open.ts';

import '../algorithms/graph/betweenness.ts';
import '../algorithms/graph/hits.ts';
import '../algorithms/graph/k-core.ts';
import '../algorithms/graph/label-propagation.ts';
import '../algorithms/graph/largest-component.ts';
import '../algorithms/graph/louvain.ts';
import '../algorithms/graph/page-rank.ts';
import '../algorithms/graph/shortest-paths.ts';
import '../algorithms/graph/strong-components.ts';
import '../algorithms/graph/triangles.ts';
import '../algorithms/recommend/model/evaluate.ts';
import '../algorithms/recommend/model/queries.ts';
import '../algorithms/recommend/model/tables.ts';
import '../algorithms/recommend/model/trainers.ts';
import '../algorithms/recommend/persistence/load.ts';
import '../algorithms/recommend/persistence/save.ts';
import '../algorithms/recommend/ratings/split.ts';
import '../algorithms/recommend/realtime/prepare-model.ts';
import '../algorithms/recommend/realtime/serve.ts';

import '../spark-export/translator/translate.ts';
