import { inChromium } from '../harness/chromium.ts';
import { generatedJobs, realJobs } from '../harness/forecast-jobs.ts';
import { judgeForecasts } from '../harness/forecasts.ts';
import { ratingsInput, rmatInput, TEN_MILLION_RATINGS } from '../harness/inputs.ts';
import { timingRow, type Suite, type Timing } from '../harness/suite.ts';

export const cases: Suite = {
  forecast: () => judgeForecasts(realJobs()),
  // A job of minutes gets no larger samples than these.
  'forecast-from-a-tenth': () => judgeForecasts(realJobs(), [0.02, 0.05, 0.1]),
  'forecast-fit': () => judgeForecasts(generatedJobs()),

  async tune() {
    type Search = { seconds: number; params: object; score: number };
    const searches = await inChromium<Search[]>(`
      const data = spark.read.ratings('${ratingsInput(TEN_MILLION_RATINGS).name}').cache()
      await data.count()
      const grid = { rank: [4, 8, 16, 32], regParam: [0.01, 0.02, 0.05, 0.1, 0.2, 0.4] }
      async function run(sample, params) {
        const [train, test] = sample.randomSplit([0.9, 0.1], { seed: 1 })
        const errors = (await ALS.fit(train, params)).transform(test).filter('NOT fallback')
        return (await errors.selectExpr('sqrt(avg(pow(prediction - rating, 2))) AS rmse').first()).rmse
      }
      const searches = []
      for (const fractions of [undefined, [1]]) {
        await spark.cluster.dropKeptResults()
        const start = performance.now()
        const { best } = await spark.tune({ data, grid, run, fractions, seed: 1 })
        searches.push({ seconds: (performance.now() - start) / 1000, ...best })
      }
      report(searches)`);
    const [, whole] = searches;
    return searches.map(({ seconds, params, score }, i) => ({
      work: `${i === 0 ? 'Successive halving' : 'The full grid'}, 24 points, 10M ratings`,
      seconds,
      'of the full grid': seconds / whole.seconds,
      winner: JSON.stringify(params),
      RMSE: score.toFixed(4),
      'above the best %': 100 * (score / whole.score - 1),
    }));
  },

  async samplers() {
    const timings = await inChromium<Record<string, Timing>>(`
      const g = spark.read.graph('${rmatInput(20).name}')
      const before = async () => { await spark.cluster.dropKeptResults(); await g.numEdges() }
      const timings = {}
      for (const method of ['forest-fire', 'random-walk', 'vertex', 'edge']) {
        timings[method] = await timed(() => g.sample(0.1, { method, seed: 1 }).numEdges(), { runs: 3, before })
      }
      report(timings)`);
    return Object.entries(timings).map(([method, timing]) => timingRow(`10% of 16.8M edges, by ${method}`, timing));
  },
};
