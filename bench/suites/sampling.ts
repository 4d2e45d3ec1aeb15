import { inChromium } from '../harness/chromium.ts';
import { MILLION_RATINGS, ratingsInput, rmatInput, TEN_MILLION_RATINGS } from '../harness/inputs.ts';
import { timingRow, type Row, type Suite, type Timing } from '../harness/suite.ts';

interface Outcome {
  seconds: Record<'low' | 'estimate' | 'high', number>;
  bytes: Record<'low' | 'estimate' | 'high', number>;
  actual: { seconds: number; bytes: number };
}

/** Each forecast is made in a fresh browser, before the one full run that it is judged by. */
async function forecastRow(work: string, data: string, run: string): Promise<Row> {
  const { seconds, bytes, actual } = await inChromium<Outcome>(`
    const forecast = await spark.forecast({ data: ${data}, fractions: [0.02, 0.05, 0.1], seed: 1, run: ${run} })
    report(await forecast.runFull())`);
  return {
    work,
    'forecast s': seconds.estimate,
    'range s': `${seconds.low.toPrecision(2)} to ${seconds.high.toPrecision(2)}`,
    'real s': actual.seconds,
    'time error %': 100 * (seconds.estimate / actual.seconds - 1),
    'forecast MB': bytes.estimate / 1e6,
    'real MB': actual.bytes / 1e6,
    'memory error %': 100 * (bytes.estimate / actual.bytes - 1),
  };
}

export const cases: Suite = {
  async forecast() {
    const rows = [];
    for (const scale of [18, 20]) {
      const graph = `spark.read.graph('${rmatInput(scale).name}')`;
      rows.push(await forecastRow(`PageRank, R-MAT scale ${scale}`, graph, '(g) => g.pageRank().vertices.count()'));
    }
    for (const shape of [MILLION_RATINGS, TEN_MILLION_RATINGS]) {
      const ratings = `spark.read.ratings('${ratingsInput(shape).name}')`;
      rows.push(await forecastRow(`ALS, ${shape.count / 1e6}M ratings`, ratings, '(ratings) => ALS.fit(ratings)'));
    }
    return rows;
  },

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
