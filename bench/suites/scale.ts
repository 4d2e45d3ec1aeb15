import { basename } from 'node:path';
import { inChromium, measuredInChromium, withTab } from '../harness/chromium.ts';
import { MILLION_RATINGS, ratingsInput, rmatInput } from '../harness/inputs.ts';
import { TEN_MILLION_RATINGS, type Input } from '../harness/inputs.ts';
import type { Row, Suite, Timing } from '../harness/suite.ts';

const RMAT_18_EDGES = 2 ** 22;
const LARGEST_RATINGS = { users: 160_000, items: 60_000, count: 25_000_000 };

/** Adds the file as a user does, and gives what `source` reports of it in a fresh tab, with the tab's memory. */
function onAddedFile(input: Input, rows: number, source: (file: string) => string): Promise<Row> {
  return withTab(async ({ page, run, measure }) => {
    const file = `'${basename(input.path)}'`;
    // The import view, which would read the file too, stays closed when the notebook names it.
    await run(`report(${file})`);
    await page.getByLabel('Add files').setInputFiles(input.path);
    const { result, idleBytes, peakBytes } = await measure<Row>(source(file));
    return { rows, ...result, 'idle MB': idleBytes / 1e6, 'peak bytes a row': (peakBytes - idleBytes) / rows };
  });
}

/** The source of an object's entries. Each step is a name and what to await. */
function secondsOf(steps: Record<string, string>): string {
  const entries = Object.entries(steps).map(
    ([step, work]) => `${JSON.stringify(`${step}, s`)}: (await timed(() => ${work}, { runs: 0 })).first / 1000`,
  );
  return entries.join(', ');
}

/** Takes an R-MAT file through the steps that must fit the default budget, and finds what a round of PageRank costs. */
function analyseRmat(scale: number): Promise<Row> {
  const input = rmatInput(scale);
  const edges = 16 * 2 ** scale;
  const steps = secondsOf({
    load: 'g.numEdges()',
    'PageRank, 20 rounds': 'g.pageRank({ maxIter: 20 }).vertices.count()',
    components: 'g.connectedComponents().vertices.count()',
    partitionStats: 'g.partitionStats()',
  });
  return onAddedFile(
    input,
    edges,
    (file) => `const g = spark.read.graph(${file})
      const seconds = { ${steps} }
      const jobs = await spark.jobs()
      const ends = jobs.flatMap(({ iterations }) => iterations).filter(({ name }) => name === 'PageRank').map(({ time }) => time)
      const parsing = jobs.flatMap(({ stages }) => stages).filter(({ name }) => name.startsWith('Parse'))
      report({
        ...seconds,
        'a round, ns an edge': (1e6 * median(ends.slice(1).map((end, i) => end - ends[i]))) / ${edges},
        'times parsed': parsing.flatMap(({ tasks }) => tasks).reduce((total, { rows = 0 }) => total + rows, 0) / ${edges},
      })`,
  );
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
  edges: async () => [await analyseRmat(22)],

  /** Its input takes 4.5 GB of disk, and a minute to make. The default budget is enough on a machine with 8 GiB. */
  async 'largest-graph'() {
    const rows = [await analyseRmat(20), await analyseRmat(24)];
    const costOf = (row: Row): number => row['a round, ns an edge'] as number;
    return rows.map((row) => ({ ...row, "times R-MAT 20's": costOf(row) / costOf(rows[0]) }));
  },

  async ratings() {
    const steps = secondsOf({ load: 'ratings.count()', 'ALS at rank 32': 'ALS.fit(ratings, { rank: 32 })' });
    const source = (file: string): string => `const ratings = spark.read.ratings(${file}); report({ ${steps} })`;
    return [await onAddedFile(ratingsInput(LARGEST_RATINGS), LARGEST_RATINGS.count, source)];
  },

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
