import { isDeepStrictEqual } from 'node:util';
import { measuredInChromium } from '../harness/chromium.ts';
import { ratingsInput, TEN_MILLION_RATINGS } from '../harness/inputs.ts';
import { inSpark } from '../harness/peers.ts';
import { peakRow, timingRow, type Suite, type Timing } from '../harness/suite.ts';

type Timings = Record<string, Timing<object[]>>;

const ITEMS = `SELECT id AS item, concat('genre ', id % 20) AS genre FROM range(${TEN_MILLION_RATINGS.items + 1})`;

/** Each reads all the rows and gives few, so that neither side is timed on fetching them. Sums of ratings are exact. */
const QUERIES = {
  filter: 'SELECT count(*) AS n, sum(item) AS items FROM ratings WHERE rating >= 4 AND user % 2 = 0',
  'group-by':
    'SELECT item, count(*) AS n, avg(rating) AS mean FROM ratings GROUP BY item ORDER BY n DESC, item LIMIT 20',
  join: 'SELECT genre, count(*) AS n, sum(rating) AS stars FROM ratings JOIN items USING (item) GROUP BY genre ORDER BY genre',
  'top-k': 'SELECT user, item, rating FROM ratings ORDER BY rating DESC, item DESC, user LIMIT 100',
};

/** Run on whole cents and on decimals of 12 digits. The sums and products of those have over 18. */
const MONEY_QUERIES = {
  sum: 'SELECT sum(price) AS total FROM sales',
  'group-by': 'SELECT shop, sum(price) AS total FROM sales GROUP BY shop ORDER BY shop LIMIT 5',
  filter: 'SELECT count(*) AS n FROM sales WHERE price > discount',
  arithmetic: 'SELECT sum((price - discount) * quantity) AS total FROM sales',
  'top-k': 'SELECT price FROM sales ORDER BY price DESC LIMIT 5',
};

const sales = (money: (cents: string) => string): string =>
  `SELECT id % 1000 AS shop, id % 7 AS quantity, ${money('id * 7919 % 100000')} AS price, ${money('id % 500')} AS discount
   FROM range(10000000)`;

const SALES = { bigint: sales((cents) => cents), decimal: sales((cents) => `CAST(${cents} * 0.01 AS DECIMAL(12, 2))`) };

export const cases: Suite = {
  async decimals() {
    const { result } = await measuredInChromium<Record<string, Timings>>(`
      const timings = {}
      for (const [type, source] of Object.entries(${JSON.stringify(SALES)})) {
        const table = spark.sql(source).cache()
        await table.count()
        table.createOrReplaceTempView('sales')
        timings[type] = {}
        for (const [name, query] of Object.entries(${JSON.stringify(MONEY_QUERIES)})) {
          timings[type][name] = await timed(() => spark.sql(query).collect(), { runs: 7, before: () => spark.cluster.dropKeptResults() })
        }
      }
      report(timings)`);
    return Object.entries(result.decimal).map(([name, timing]) =>
      timingRow(`${name}, 10M cached decimals`, timing, { bigint: result.bigint[name] }),
    );
  },

  async queries() {
    const input = ratingsInput(TEN_MILLION_RATINGS);
    const kindling = await measuredInChromium<Timings>(`
      const tables = { ratings: spark.read.ratings('${input.name}'), items: spark.sql(${JSON.stringify(ITEMS)}) }
      for (const [name, table] of Object.entries(tables)) {
        await table.cache().count()
        table.createOrReplaceTempView(name)
      }
      const timings = {}
      for (const [name, query] of Object.entries(${JSON.stringify(QUERIES)})) {
        timings[name] = await timed(() => spark.sql(query).collect(), { runs: 7, before: () => spark.cluster.dropKeptResults() })
      }
      report(timings)`);
    const named = Object.entries(QUERIES).map(([name, query]) => `${name}=${query}`);
    const spark = await inSpark<Timings>('Sql', [input.path, ITEMS, ...named]);
    const rows = Object.entries(kindling.result).map(([name, timing]) => {
      if (spark && !isDeepStrictEqual(timing.value, spark.result[name].value))
        throw new Error(`Spark's answer to ${name} differs.`);
      return timingRow(`${name}, 10M cached ratings`, timing, { Spark: spark?.result[name] });
    });
    return [...rows, peakRow(kindling, { Spark: spark })];
  },
};
