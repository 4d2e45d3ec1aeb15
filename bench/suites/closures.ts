import { inChromium } from '../harness/chromium.ts';
import { timingRow, type Row, type Suite, type Timing } from '../harness/suite.ts';

const SET_UP = `
  class Point { constructor(x, y) { this.x = x; this.y = y } }
  const words = Array.from({ length: 5000 }, (_, i) => (i * 7919).toString(36))
  const million = sc.parallelize([0, 1, 2, 3], 4).flatMap(function* (part) {
    for (let i = 0; i < 250000; i++) yield part * 250000 + i
  })`;

async function timeEach(setUp: string, jobs: Record<string, string>): Promise<Row[]> {
  const timings = await inChromium<Timing[]>(`${SET_UP}; ${setUp}
    const timings = []
    for (const work of [${Object.values(jobs)
      .map((job) => `() => ${job}`)
      .join()}]) {
      timings.push(await timed(work, { before: () => spark.cluster.dropKeptResults() }))
    }
    report(timings)`);
  return Object.keys(jobs).map((name, i) => timingRow(name, timings[i]));
}

const shuffled = (record: string): string => `million.map(i => ${record}).repartition(4).filter(Boolean).count()`;

export const cases: Suite = {
  'shuffle-1M-records': () =>
    timeEach('', {
      Numbers: shuffled('i'),
      'Pairs of a word and a count': shuffled('[words[i % 5000], 1]'),
      'Objects of three fields': shuffled('({ user: i, item: i % 999, rating: (i % 10) / 2 })'),
      'Instances of a class': shuffled('new Point(i, i / 3)'),
    }),
  'look-up-1M-in-200k': () =>
    timeEach('const table = new Map(Array.from({ length: 200000 }, (_, i) => [i, i])), shared = sc.broadcast(table)', {
      Captured: 'million.filter(i => table.has(i)).count()',
      Broadcast: 'million.filter(i => shared.value.has(i)).count()',
    }),
};
