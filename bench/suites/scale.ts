import { basename } from 'node:path';
import { inChromium, measuredInChromium, withTab } from '../harness/chromium.ts';
import { MILLION_RATINGS, ratingsInput, rmatInput } from '../harness/inputs.ts';
import { TEN_MILLION_RATINGS, type Input } from '../harness/inputs.ts';
import type { Row, Suite, Timing } from '../harness/suite.ts';

const RMAT_18_EDGES = 2 ** 22;
const LARGEST_RATINGS = { users: 160_000, items: 60_000, count: 25_000_000 };

/** Adds the file as a user does, and runs `steps` on it in a fresh tab: each is a name and what to await. */
function fromAddedFile(input: Input, rows: number, setUp: string, steps: Record<string, string>): Promise<Row[]> {
  return withTab(async ({ page, run, measure }) => {
    const name = basename(input.path);
    // The import view, which would read the file too, stays closed when the notebook names it.
    await run(`report('${name}')`);
    await page.getByLabel('Add files').setInputFiles(input.path);
    const timeSteps = Object.entries(steps).map(
      ([step, work]) => `${JSON.stringify(`${step}, s`)}: (await timed(() => ${work}, { runs: 0 })).first / 1000`,
    );
    const { result, idleBytes, peakBytes } = await measure<Row>(
      `${setUp.replace('FILE', `'${name}'`)}; report({ ${timeSteps.join(', ')} })`,
    );
    return [{ rows, ...result, 'idle MB': idleBytes / 1e6, 'peak bytes a row': (peakBytes - idleBytes) / rows }];
  });
}

/** `time` gives the source of a cell that reports a `Timing`. Each size has a fresh tab, so that its peak is its own. */
async function growth(work: string, inputs: Input[], time: (file: string) => string): Promise<Row> {
  const runs = [];
  for (const { name } of inputs) {
    const { result, idleBytes, peakBytes } = await measuredInChromium<Timing>(time(name));
    runs.push({ ms: result.median, megabytes: (peakBytes - idleBytes) / 1e6 });
  }
  const [small, large] = runs;
  return {
    work,
    ms: small.ms,
    'ms at 10 times': large.ms,
    'time ratio': large.ms / small.ms,
    MB: small.megabytes,
    'MB at 10 times': large.megabytes,
    'memory ratio': large.megabytes / small.megabytes,
  };
}

const AFRESH = '{ runs: 3, before: () => spark.cluster.dropKeptResults() }';

export const cases: Suite = {
  edges: () =>
    fromAddedFile(rmatInput(22), 16 * RMAT_18_EDGES, 'const g = spark.read.graph(FILE)', {
      load: 'g.numEdges()',
      PageRank: 'g.pageRank().vertices.count()',
      components: 'g.connectedComponents().vertices.count()',
    }),

  ratings: () =>
    fromAddedFile(ratingsInput(LARGEST_RATINGS), LARGEST_RATINGS.count, 'const ratings = spark.read.ratings(FILE)', {
      load: 'ratings.count()',
      'ALS at rank 32': 'ALS.fit(ratings, { rank: 32 })',
    }),

  async growth() {
    const graphs = [rmatInput(18), rmatInput(21, 10 * RMAT_18_EDGES)];
    const ratings = [MILLION_RATINGS, TEN_MILLION_RATINGS].map(ratingsInput);
    const cached = (file: string): string => `const r = spark.read.ratings('${file}').cache(); await r.count();`;
    return [
      await growth(
        'Load 4.2M edges',
        graphs,
        (file) => `report(await timed(() => spark.read.graph('${file}').numEdges(), ${AFRESH}))`,
      ),
      await growth(
        'PageRank, 20 rounds',
        graphs,
        (file) => `const g = spark.read.graph('${file}'); await g.numEdges(); let ranked
          report(await timed(() => (ranked = g.pageRank({ maxIter: 20 })).vertices.count(), { before: () => ranked?.unpersist() }))`,
      ),
      await growth(
        'Group 1M ratings by user',
        ratings,
        (file) => `${cached(file)} const means = r.groupBy('user').agg(F.avg('rating').as('mean'))
          report(await timed(() => means.agg(F.max('mean')).collect(), { ...${AFRESH}, runs: 9 }))`,
      ),
      await growth(
        'ALS on 1M ratings',
        ratings,
        (file) => `${cached(file)} report(await timed(async () => void (await ALS.fit(r)), ${AFRESH}))`,
      ),
    ];
  },

  /** One executor and two take turns, so that a drift in the machine's speed falls on both alike. */
  executors: () =>
    inChromium<Row[]>(`
      const g = spark.read.graph('${rmatInput(20).name}')
      const ratings = spark.read.ratings('${ratingsInput(TEN_MILLION_RATINGS).name}')
      const works = {
        'Load R-MAT 20': () => g.numEdges(),
        'PageRank, 20 rounds': () => g.pageRank({ maxIter: 20 }).vertices.count(),
        'Read 10M ratings, and ALS': () => ALS.fit(ratings),
      }
      const times = Object.keys(works).map(() => [[], []])
      for (let round = 0; round < 3; round++) {
        for (const executors of [1, 2]) {
          await spark.configure({ executors })
          // A new executor must compile its code first.
          await spark.read.graph('${rmatInput(18).name}').pageRank().vertices.count()
          await spark.cluster.dropKeptResults()
          for (const [i, work] of Object.values(works).entries()) times[i][executors - 1].push((await timed(work, { runs: 0 })).first)
        }
      }
      report(Object.keys(works).map((work, i) => {
        const [one, two] = times[i].map(median)
        return { work, 'one executor, ms': one, 'two, ms': two, 'speed-up': one / two }
      }))`),

  'serial-steps': () =>
    inChromium<Row[]>(`
      const rows = []
      for (const [work, file] of Object.entries({ 'R-MAT 18': '${rmatInput(18).name}', 'R-MAT 20': '${rmatInput(20).name}' })) {
        const rank = () => spark.read.graph(file).pageRank({ maxIter: 20 }).vertices.count()
        const { median: total } = await timed(rank, { runs: 1, before: () => spark.cluster.dropKeptResults() })
        const { stages } = (await spark.jobs()).at(-1)
        const alone = stages.filter(({ tasks }) => tasks.length === 1).map(({ name, start, end }) => ({ name, ms: end - start }))
        const [longest] = alone.toSorted((a, b) => b.ms - a.ms)
        const tasks = stages.flatMap((stage) => stage.tasks)
        rows.push({
          'load and PageRank': work,
          ms: total,
          'longest stage of one task': longest.name.replace(file, 'the file'),
          'its share, %': (100 * longest.ms) / total,
          'all such stages, %': (100 * alone.reduce((sum, { ms }) => sum + ms, 0)) / total,
          'executors idle, %': 100 - (100 * tasks.reduce((sum, { start, end }) => sum + end - start, 0)) / (2 * total),
        })
      }
      report(rows)`),
};
