import { inChromium } from '../harness/chromium.ts';
import type { Row, Suite } from '../harness/suite.ts';

interface Trial {
  method: 'recent-ratings' | 'fold-in';
  /** Without it, as fast as it can go. */
  rate?: number;
  events: number;
  receivers?: number;
  partitions?: number;
  broadcast?: boolean;
}

const USERS = 70_000;
const ITEMS = 10_000;
const HISTORY = 1_400_000;

/**
 * Each user favours two of a hundred genres, and a genre's first items most. Events go to users at random, so a batch
 * seldom has one twice and nearly every event costs a document.
 */
const SET_UP = `
  const noise = (n) => {
    n = Math.imul(n ^ (n >>> 16), 0x45d9f3b)
    n = Math.imul(n ^ (n >>> 16), 0x45d9f3b)
    return ((n ^ (n >>> 16)) >>> 0) / 2 ** 32
  }
  const ratingAt = (i) => {
    const user = i < ${USERS} ? i : Math.floor(noise(4 * i) * ${USERS})
    const genre = Math.floor(noise(-2 * user - 1 - (noise(4 * i + 1) < 0.3 ? 1 : 0)) * 100)
    const item = genre + 100 * Math.floor(noise(4 * i + 2) ** 2 * ${ITEMS / 100})
    return { user, item, rating: 5 - Math.floor(noise(4 * i + 3) ** 2 * 5) }
  }
  const ratings = (from, count) => sc.range(from, from + count).map(ratingAt).toDF().cache()
  const history = ratings(0, ${HISTORY})`;

/** A batch ends when its documents are on disk and can be read, and its events had arrived evenly before that. */
const MEASURE = `
  const rows = []
  for (const { method, rate, events, receivers = 2, partitions = 4, broadcast = true } of trials) {
    const lists = spark.db.collection('lists')
    await lists.drop()
    const data = ratings(${HISTORY}, events)
    const query = spark.readStream.replay(data, { receivers, rowsPerSecond: rate })
      .recommend(RealtimeRecommender.from({ history, method }), { into: 'lists', broadcast }).start({ partitions })
    const totals = await query.awaitTermination()
    const batches = query.recentProgress
    const [users, full] = [await data.select('user').distinct().count(), await lists.countDocuments({ recommendations: { $size: 20 } })]
    if (totals.rows !== events || batches.length !== totals.batches || (await lists.countDocuments()) !== users || full < 0.9 * users) {
      throw new Error(JSON.stringify({ totals, users, full }))
    }
    const delays = batches.flatMap(({ rows, delay }) => Array.from({ length: rows }, (_, i) => delay - (1000 * i) / rate)).sort((a, b) => a - b)
    const seconds = (batches.at(-1).end - batches[0].end + batches[0].duration) / 1000
    const timing = rate ? { 'median delay ms': median(delays), '99% within ms': delays[Math.floor(0.99 * events)] } : {}
    rows.push({ method, receivers, partitions, broadcast: String(broadcast), events, 'events a second': Math.round(events / seconds), ...timing })
    data.unpersist()
  }
  report(rows)`;

function measure(trials: Trial[]): Promise<Row[]> {
  return inChromium<Row[]>(`${SET_UP}\nconst trials = ${JSON.stringify(trials)}\n${MEASURE}`);
}

const FLAT_OUT = { method: 'recent-ratings', events: 100_000 } as const;
const PACED = { method: 'recent-ratings', rate: 20_000, events: 100_000 } as const;

export const cases: Suite = {
  'recent-ratings': () => measure([{ method: 'recent-ratings', rate: 20_000, events: 400_000 }]),
  'fold-in': () => measure([{ method: 'fold-in', rate: 5000, events: 75_000 }]),
  'most-events': () => measure([FLAT_OUT, { method: 'fold-in', events: 60_000 }]),
  receivers: () => measure([2, 1, 2, 8].map((receivers) => ({ ...FLAT_OUT, receivers }))).then(withoutWarmUp),
  partitions: () => measure([4, 1, 2, 4, 16].map((partitions) => ({ ...FLAT_OUT, partitions }))).then(withoutWarmUp),
  broadcast: () => measure([true, true, false].map((broadcast) => ({ ...PACED, broadcast }))).then(withoutWarmUp),
};

function withoutWarmUp(rows: Row[]): Row[] {
  return rows.slice(1);
}
