// The sample dial against each way to write and read back, with tuning and forecasting.
import { expect } from 'vitest';
import type { startNotebook } from './notebook.ts';

type Notebook = ReturnType<typeof startNotebook>;

interface Route {
  /** Code that stores the DataFrame `data` under the name. */
  write: (name: string) => string;
  /** An expression with a row or a record for each row that was stored. */
  read: (name: string) => string;
  /** What follows a sample's suffix in the name. */
  extension?: string;
}

const file = (format: string, extension: string): Route => ({
  write: (name) => `await data.write.${format}('${name}', { mode: 'overwrite' })`,
  read: (name) => `spark.read.${format}('${name}')`,
  extension,
});
const graph = (format: string, extension: string): Route => ({
  write: (name) =>
    `await Graph.fromEdges(data.selectExpr('user AS src', 'item + 1000 AS dst')).write.${format}('${name}', { mode: 'overwrite' })`,
  read: (name) => `spark.read.graph('${name}').edges`,
  extension,
});

export const ROUTES: Record<string, Route> = {
  parquet: file('parquet', '.parquet'),
  csv: file('csv', '.csv'),
  gzip: file('csv', '.csv.gz'),
  json: file('json', '.json'),
  ratings: { ...file('csv', '.tsv'), read: (name) => `spark.read.ratings('${name}')` },
  text: {
    write: (name) => `await data.rdd.saveAsTextFile('${name}', { mode: 'overwrite' })`,
    read: (name) => `sc.textFile('${name}')`,
    extension: '.txt',
  },
  edgeList: graph('edgeList', '.edges'),
  gexf: graph('gexf', '.gexf'),
  graphml: graph('graphml', '.graphml'),
  table: {
    write: (name) => `await data.write.saveAsTable('${name}', { mode: 'overwrite' })`,
    read: (name) => `spark.table('${name}')`,
  },
  sql: {
    write: (name) => `await spark.storage.drop('${name}', { ifExists: true })
      await data.write.saveAsTable('${name}', { mode: 'append' })`,
    read: (name) => `spark.sql('SELECT * FROM \`${name}\`')`,
  },
  model: {
    write: (name) => `await (await ALS.fit(data, { rank: 2, maxIter: 1 })).save('${name}', { mode: 'overwrite' })`,
    read: (name) => `(await ALS.load('${name}')).userFactors.crossJoin(spark.range(10).toDF('n'))`,
  },
  collection: {
    write: (name) => `await spark.db.collection('${name}').drop()
      await spark.db.collection('${name}').insertMany(await data.collect())`,
    read: (name) =>
      `spark.createDataFrame(await spark.db.collection('${name}').find({}, { projection: { _id: 0 } }).toArray())`,
  },
};

/** 400 users with 10 ratings each. */
const ROWS = 4000;
const TENTH = { fraction: 0.1, source: 'ratings.csv' };

export function addRatings(notebook: Notebook): void {
  const lines = Array.from({ length: ROWS }, (_, i) => `${Math.floor(i / 10)},${i % 37},${1 + (i % 5)}`);
  notebook.addFile('ratings.csv', ['user,item,rating', ...lines].join('\n'));
  notebook.addFile('few.csv', ['user,item,rating', ...lines.slice(0, 200)].join('\n'));
}

/** Runs one cell in a kernel that has seen no sample, and gives what it returns, with its mark. */
export async function runAt(notebook: Notebook, fraction: number, body: string, source?: string) {
  notebook.runner.turnDial({ fraction: 0.5 });
  notebook.runner.turnDial({ fraction, source });
  const [{ outputs, text, error }] = await notebook.run(`
    const ratings = spark.read.csv('ratings.csv')
    async function tune(data, run = (sample) => sample.count()) {
      const { trials, sample } = await spark.tune({ data, grid: { x: [1] }, fractions: [0.1, 1], run })
      return { rounds: trials.map(({ fraction, score, error }) => [fraction, error ?? score]), sample }
    }
    const forecast = (data, run = (sample) => sample.count()) => spark.forecast({ data, run, fractions: [0.2, 0.4] })
    console.log(JSON.stringify(await (async () => { ${body} })()))`);
  if (error) throw new Error(text);
  const [log, mark] = ['log', 'sample'].map((kind) => outputs.find((output) => output.kind === kind));
  return { ...JSON.parse((log as { text: string }).text), mark };
}

/** At 10%, what was written is that sample and no other, under either name, now and later. */
export async function expectSampleIsKnown(notebook: Notebook, id: string): Promise<void> {
  const { write, read, extension = '' } = ROUTES[id];
  const [name, stored] = [`${id}${extension}`, `${id}.sample-10pct${extension}`];
  const inspect = (given: string): string => `
    const back = ${read(given)}, guess = await forecast(back)
    return { study: await tune(back), forecast: guess.sample, full: await guess.runFull().catch((error) => error.message) }`;
  const first = await runAt(notebook, 0.1, `const data = ratings; ${write(name)}; return { rows: await data.count() }`);
  expect(first.rows).toBeLessThan(ROWS / 2);
  for (const [fraction, given] of [
    [0.1, name],
    [0.1, stored],
    [1, stored],
  ] as const) {
    expect(await runAt(notebook, fraction, inspect(given)), `${given} at ${fraction}`).toEqual({
      study: { rounds: [[0.1, first.rows]], sample: TENTH },
      forecast: TENTH,
      full: expect.stringMatching(/cannot run on all the data.*10% sample of ratings.csv/),
      mark: { kind: 'sample', ...TENTH },
    });
  }
}

/** Follows `expectSampleIsKnown`, whose leftovers neither a trial nor a full run may read or replace. */
export async function expectFullIsFull(notebook: Notebook, id: string): Promise<void> {
  const { write, read, extension = '' } = ROUTES[id];
  const name = `${id}${extension}`;
  const count = `await ${read(name)}.count()`;
  const before = await runAt(notebook, 0.1, `return { rows: ${count} }`);
  const full = await runAt(
    notebook,
    1,
    `const data = ratings; ${write(name)}
     return {
       captured: await tune(data, async () => ${count}),
       gained: await tune(data, async (data) => { ${write(name)}; return ${count} - await data.count() }),
     }`,
  );
  expect(full).toEqual({
    captured: {
      rounds: [
        [0.1, ROWS],
        [1, ROWS],
      ],
    },
    gained: {
      rounds: [
        [0.1, 0],
        [1, 0],
      ],
    },
  });
  const after = await runAt(
    notebook,
    0.1,
    `let seen
     await (await forecast(ratings, async (data) => (seen = [await data.count(), await ratings.count(), ${count}]))).runFull()
     return { seen, rows: ${count} }`,
  );
  expect(after).toMatchObject({ seen: [ROWS, ROWS, ROWS], rows: before.rows });
}

export async function expectWholeIsNoSample(notebook: Notebook, id: string): Promise<void> {
  const { write, read, extension = '' } = ROUTES[id];
  const name = `whole_${id}${extension}`;
  await runAt(notebook, 0.1, `const data = spark.read.csv('few.csv'); ${write(name)}; return {}`);
  const { rounds, sample, mark } = await runAt(notebook, 0.1, `return tune(${read(name)})`);
  expect([rounds.at(-1), sample, mark]).toEqual([[1, 200], undefined, undefined]);
}
