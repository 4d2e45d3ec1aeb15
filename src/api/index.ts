import { Check } from './check/check.ts';
import { guardClasses } from './classes.ts';
import { WindowSpec } from './dataframe/column/column.ts';
import type { DataFrame } from './dataframe/dataframe.ts';
import { F } from './dataframe/functions/index.ts';
import { filterRows } from './filter-rows.ts';
import { GraphFactory } from './graph/graph-factory.ts';
import { guardFunction, guardNamespace } from './guard/guard.ts';
import { Input } from './input/input.ts';
import { Plot, type PlotApi } from './plot/recorder.ts';
import { ALS } from './recommend/als.ts';
import { loaderOf, type Loader } from './recommend/load.ts';
import type { FactorModel, RecommenderModel } from './recommend/model.ts';
import { RealtimeRecommender } from './recommend/realtime.ts';
import { Recommender } from './recommend/recommender.ts';
import { SVDPlusPlus } from './recommend/svd-plus-plus.ts';
import type { Session } from './session/session.ts';
import { SparkContext } from './spark-context.ts';
import { SparkSession } from './spark.ts';

/** The names in scope in every cell. */
export interface Api {
  spark: SparkSession;
  /** Makes RDDs, broadcasts and accumulators. */
  sc: SparkContext;
  /** The functions of columns, such as `F.col`, `F.avg` and `F.split`. */
  F: typeof F;
  /** Starts a window for `over`, as in `Window.partitionBy('genre').orderBy('title')`. */
  Window: WindowSpec;
  /** Makes graphs from tables, or from a seed. */
  Graph: GraphFactory;
  /** Picks and trains a good recommender for your ratings. It also has the baselines and EASE. */
  Recommender: typeof Recommender & Loader<RecommenderModel>;
  /** Matrix factorisation by alternating least squares, with Spark's model and defaults. */
  ALS: typeof ALS & Loader<FactorModel>;
  /** Koren's SVD++, for predicting ratings. */
  SVDPlusPlus: typeof SVDPlusPlus & Loader<FactorModel>;
  /** Recommends from each user's latest ratings, as a stream brings them. */
  RealtimeRecommender: Pick<typeof RealtimeRecommender, 'from'> & {
    [Symbol.hasInstance](value: unknown): value is RealtimeRecommender;
  };
  /** Observable Plot. A plot or a bare mark is drawn when it is a cell's last expression or is given to `display`. */
  Plot: PlotApi;
  /** Shows a value under the cell, as its last expression would be shown. */
  display: (...values: unknown[]) => void;
  /** The rows that a displayed table keeps with this text in its filter, such as `'city: york count > 10'`. */
  filterRows: <Rows extends DataFrame | object[]>(table: Rows, filter: string) => Rows;
  /** Sliders, menus and other controls, whose changes rerun the cells that use them. */
  input: Input;
  check: Check;
}

export function createApi(session: Session): Api {
  guardClasses();
  const spark = new SparkSession(session);
  return {
    spark,
    sc: spark.sparkContext,
    F: guardNamespace('F', F),
    Window: new WindowSpec(),
    Graph: new GraphFactory(session),
    Recommender: guardNamespace('Recommender', { ...Recommender, ...loaderOf(session) }),
    ALS: guardNamespace('ALS', { ...ALS, ...loaderOf<FactorModel>(session, 'als') }),
    SVDPlusPlus: guardNamespace('SVDPlusPlus', { ...SVDPlusPlus, ...loaderOf<FactorModel>(session, 'svdPlusPlus') }),
    RealtimeRecommender: guardNamespace('RealtimeRecommender', {
      from: RealtimeRecommender.from,
      [Symbol.hasInstance]: (value: unknown) => value instanceof RealtimeRecommender,
    }),
    Plot,
    display: guardFunction('display', 'display', (...values: unknown[]) =>
      values.forEach((value) => session.display(value)),
    ),
    filterRows: guardFunction('filterRows', 'filterRows', filterRows) as Api['filterRows'],
    input: new Input(session),
    check: new Check(session),
  };
}
