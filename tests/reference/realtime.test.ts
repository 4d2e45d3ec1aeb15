import { expect, test } from 'vitest';
import { useSpark } from '../support/spark.ts';

const { spark, Recommender, RealtimeRecommender } = useSpark();

test("on a time split of MovieLens, the default method is the best, with 1.8 times popularity's hit rate", async () => {
  const [history, test] = Recommender.splitByTime(spark.read.ratings('samples/movielens/ratings.csv'));
  const live = RealtimeRecommender.from({ history });
  const scores = await live.evaluate(test);
  const hitRateOf = (wanted: string) => scores.find(({ method }) => method === wanted)!.hitRate;
  expect(hitRateOf(live.method)).toBeGreaterThan(1.8 * hitRateOf('popularity'));
  expect(hitRateOf(live.method)).toBeGreaterThan(hitRateOf('recent-ratings'));
  expect(hitRateOf('recent-ratings')).toBeGreaterThan(hitRateOf('popularity'));
});
