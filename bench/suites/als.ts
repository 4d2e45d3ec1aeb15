import { inChromium, withTab } from '../harness/chromium.ts';
import { ratingLines, uniformRandom } from '../harness/generators.ts';
import { generatedInput, MILLION_RATINGS, ratingsInput, TEN_MILLION_RATINGS, type Input } from '../harness/inputs.ts';
import { inSpark } from '../harness/peers.ts';
import { timingRow, type Suite, type Timing } from '../harness/suite.ts';

const RANKS = [10, 64];
const RMSE_TOLERANCE = 0.002;
const LARGE = { users: 160_000, items: 60_000, count: 25_000_000 };
const MEMORY_POLL_MS = 500;

/** A million ratings to train on, and a tenth as many to test on. */
function splitInputs(): Input[] {
  return ['train', 'test'].map((part) =>
    generatedInput(`ratings-million-${part}.csv`, function* () {
      const [header, ...rows] = ratingLines({ ...MILLION_RATINGS, count: 1.1e6 }, uniformRandom(1));
      yield header;
      yield* rows.filter((_, row) => (row % 11 === 10) === (part === 'test'));
    }),
  );
}

/** Cell source that reads and pins the inputs, and defines `timeFit`, each run of which starts from those tables. */
function prelude([train, test]: Input[]): string {
  return `
    const train = spark.read.ratings('${train.name}').cache()
    const test = spark.read.ratings('${test.name}')
    await train.count()
    const timeFit = (fit, runs) => timed(fit, { runs, before: () => spark.cluster.dropKeptResults() })`;
}

export const cases: Suite = {
  async fit() {
    const inputs = splitInputs();
    const timings = await inChromium<Timing<number>[]>(`${prelude(inputs)}
      const timings = []
      for (const rank of [${RANKS.join()}]) {
        const timing = await timeFit(() => ALS.fit(train, { rank }), 5)
        // Spark runs with 2 blocks, and the block count decides the starting vectors.
        const sameStart = await ALS.fit(train, { rank, numBlocks: 2 })
        timings.push({ ...timing, value: (await sameStart.evaluate(test)).rmse })
      }
      report(timings)`);
    const peer = await inSpark<Record<number, Timing<number>>>('Als', [
      ...inputs.map(({ path }) => path),
      ...RANKS.map(String),
    ]);
    return RANKS.map((rank, i) => {
      const [rmse, sparkRmse] = [timings[i].value, peer?.[rank].value];
      if (sparkRmse !== undefined && Math.abs(rmse - sparkRmse) > RMSE_TOLERANCE) {
        throw new Error(`At rank ${rank} the test RMSE is ${rmse}, but Spark's is ${sparkRmse}.`);
      }
      const row = timingRow(`ALS, rank ${rank}, 10 iterations, 1M ratings`, timings[i], { Spark: peer?.[rank] });
      return { ...row, RMSE: rmse.toFixed(4), 'Spark RMSE': sparkRmse?.toFixed(4) };
    });
  },

  async models() {
    const timings = await inChromium<Record<string, Timing>>(`${prelude(splitInputs())}
      const times = {}
      const record = (work, { value, ...timing }) => { times[work] = timing; return value }
      record('Recommender.fit', await timeFit(() => Recommender.fit(train), 1))
      record('SVD++', await timeFit(() => SVDPlusPlus.fit(train), 1))
      record('EASE, 3,700 items', await timeFit(() => Recommender.ease(train), 1))
      const model = await ALS.fit(train, { rank: 32, implicitPrefs: true })
      record('recommend for one user', await timed(() => model.recommend(1, 10), { runs: 50 }))
      record('evaluate', await timed(() => model.evaluate(test), { runs: 3 }))
      const lists = model.recommendForAllUsers(10)
      record('recommend for 6,000 users', await timed(() => lists.take(6000), { runs: 3, before: () => lists.unpersist() }))
      report(times)`);
    return Object.entries(timings).map(([work, timing]) => timingRow(`${work}, 1M ratings`, timing));
  },

  async growth() {
    const rows = [];
    for (const shape of [MILLION_RATINGS, TEN_MILLION_RATINGS]) {
      const input = ratingsInput(shape);
      const timing = await inChromium<Timing>(`${prelude([input, input])}
        report(await timeFit(async () => void (await ALS.fit(train)), 3))`);
      rows.push(timingRow(`ALS, rank 10, ${shape.count / 1e6}M ratings`, timing));
    }
    return rows;
  },

  scale() {
    const { name } = ratingsInput(LARGE);
    return withTab(async (tab) => {
      await tab.run('report(await spark.createDataFrame([{ idle: true }]).count())');
      const idle = await tab.residentBytes();
      let peak = idle;
      const poll = setInterval(
        () => void tab.residentBytes().then((bytes) => (peak = Math.max(peak, bytes))),
        MEMORY_POLL_MS,
      );
      const seconds = await tab
        .run<number>(
          `
          const start = performance.now()
          await ALS.fit(spark.read.ratings('${name}'), { rank: 32 })
          report((performance.now() - start) / 1000)`,
        )
        .finally(() => clearInterval(poll));
      return [
        { work: 'File to ALS, rank 32, 25M ratings', seconds, 'peak bytes per rating': (peak - idle) / LARGE.count },
      ];
    });
  },
};
