import { inChromium, withTab } from '../harness/chromium.ts';
import { MILLION_RATINGS, ratingsInput, rmatInput } from '../harness/inputs.ts';
import { timingRow, type Row, type Suite, type Timing } from '../harness/suite.ts';

const MIB = 2 ** 20;

/** The resident memory of the tab, in MiB, read while the cell waits after its 20th, 40th... job. */
async function memoryOverRepeats(setUp: string, job: string, { collects = false } = {}): Promise<number[]> {
  return withTab(async (tab) => {
    const readings: number[] = [];
    const running = tab.run(`${setUp}
      for (let run = 1; run <= 100; run++) {
        await spark.cluster.dropKeptResults()
        await ${job}
        if (run % 20) continue
        console.log('Paused after', run, 'runs')
        await new Promise(resolve => setTimeout(resolve, 4000))
      }
      report(true)`);
    for (let run = 20; run <= 100; run += 20) {
      await Promise.race([running, tab.page.getByText(`Paused after ${run} runs`).waitFor({ timeout: 0 })]);
      if (collects) await tab.collectGarbage();
      // Freed pages go back to the system in the background.
      await tab.page.waitForTimeout(1500);
      readings.push(Math.round((await tab.residentBytes()) / MIB));
    }
    await running;
    return readings;
  });
}

/** Priority and round-robin take turns, so that a drift in the machine's speed falls on both alike. */
async function compareSchedulers(executors: number, slowdown: number[], taskCounts: number[]): Promise<Row[]> {
  const results = await inChromium<{ tasks: number; priority: number; roundRobin: number }[]>(`
    await spark.configure({ executors: ${executors}, slowdown: ${JSON.stringify(slowdown)} })
    const ratings = spark.read.ratings('${ratingsInput(MILLION_RATINGS).name}')
    const results = []
    for (const numBlocks of ${JSON.stringify(taskCounts)}) {
      const times = { priority: [], 'round-robin': [] }
      for (let round = 0; round <= 11; round++) {
        for (const scheduler of round % 2 ? ['priority', 'round-robin'] : ['round-robin', 'priority']) {
          await spark.configure({ scheduler })
          const start = performance.now()
          const model = await ALS.fit(ratings, { rank: 16, maxIter: 10, seed: 1, numBlocks })
          if (round > 0) times[scheduler].push(performance.now() - start)
          model.unpersist()
        }
      }
      results.push({ tasks: numBlocks, priority: median(times.priority), roundRobin: median(times['round-robin']) })
    }
    report(results)`);
  return results.map(({ tasks, priority, roundRobin }) => ({
    executors: `${executors}, ${slowdown.length > 0 ? 'one slowed 4 times' : 'equal'}`,
    tasks,
    'round-robin ms': roundRobin,
    'priority ms': priority,
    'time saved': `${(100 * (1 - priority / roundRobin)).toFixed(1)}%`,
  }));
}

export const cases: Suite = {
  async 'trivial-action'() {
    const timing = await inChromium<Timing>(`
      report(await timed(() => sc.parallelize([1, 2, 3, 4]).map(n => n + 1).count(), { runs: 200 }))`);
    return [timingRow('parallelize, map and count', timing)];
  },

  async 'word-count'() {
    const timing = await inChromium<Timing<number>>(`
      const words = sc.textFile('${ratingsInput(MILLION_RATINGS).name}').flatMap(line => line.split(','))
      const counts = words.map(word => [word, 1]).reduceByKey((a, b) => a + b)
      report(await timed(() => counts.values().sum(), { before: () => spark.cluster.dropKeptResults() }))`);
    if (timing.value !== 3 * (MILLION_RATINGS.count + 1)) throw new Error(`It counted ${timing.value} words.`);
    return [timingRow('Word count, 3M words', timing)];
  },

  async 'repeated-job'() {
    const setUp = `const g = spark.read.graph('${rmatInput(18).name}')`;
    const job = 'g.pageRank().vertices.rdd.map(v => [v.id % 100, v.pagerank]).groupByKey().count()';
    const rows: Row[] = [];
    for (const collects of [false, true]) {
      const readings = await memoryOverRepeats(setUp, job, { collects });
      const byRun = Object.fromEntries(readings.map((mebibytes, i) => [`run ${20 * (i + 1)}`, mebibytes]));
      rows.push({ 'MiB resident': collects ? 'After collecting garbage' : 'Left alone', ...byRun });
    }
    return rows;
  },

  'schedulers-equal': () => compareSchedulers(2, [], [2, 4, 8, 32]),
  'schedulers-unequal': () => compareSchedulers(2, [1, 4], [2, 4, 8, 32]),
  'schedulers-unequal-four': () => compareSchedulers(4, [1, 1, 1, 4], [4, 8, 32]),
};
