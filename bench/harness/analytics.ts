// Tables and queries in the shape of the public db-benchmark (h2oai, DuckDB Labs). Every engine runs the same SQL.
import { uniformRandom } from './generators.ts';
import { generatedInput, type Input } from './inputs.ts';

const ROWS = 5_000_000;
const FEW = 100;
const MANY = ROWS / FEW;

type Random = () => number;

const upTo = (most: number, random: Random): number => 1 + Math.floor(random() * most);
const amount = (random: Random): string => (100 * random()).toFixed(6);

/** A column whose name starts with `name` holds text: "id" and a number. */
function* factLines(random: Random): Generator<string> {
  const name = (most: number, digits: number): string => `id${String(upTo(most, random)).padStart(digits, '0')}`;
  yield 'name1,name2,name3,id1,id2,id3,v1,v2,v3';
  for (let row = 0; row < ROWS; row++) {
    const ids = `${upTo(FEW, random)},${upTo(FEW, random)},${upTo(MANY, random)}`;
    yield `${name(FEW, 3)},${name(FEW, 3)},${name(MANY, 10)},${ids},${upTo(5, random)},${upTo(15, random)},${amount(random)}`;
  }
}

/** How many values each of the three join keys has. */
const KEY_COUNTS = [10, ROWS / 1000, ROWS];

/** The last of its `keys` is unique. A tenth of each key's values are found only on this `side` of the joins. */
function* joinLines(side: 'left' | 'right', keys: number, random: Random): Generator<string> {
  const counts = KEY_COUNTS.slice(0, keys);
  const rows = counts[keys - 1];
  const unique = Int32Array.from({ length: rows }, (_, row) => row + 1);
  const names = (prefix: string): string[] => counts.map((_, key) => `${prefix}${key + 1}`);
  yield [...names('id'), ...names('name'), side === 'left' ? 'v1' : 'v2'].join();
  for (let row = 0; row < rows; row++) {
    const drawn = row + upTo(rows - row, random) - 1;
    [unique[row], unique[drawn]] = [unique[drawn], unique[row]];
    const ids = counts.map((count, key) => {
      const id = key === keys - 1 ? unique[row] : upTo(count, random);
      return side === 'right' && id % 10 === 0 ? id + count : id;
    });
    yield `${ids.join()},id${ids.join(',id')},${amount(random)}`;
  }
}

const TABLES = {
  facts: factLines,
  x: (random: Random) => joinLines('left', 3, random),
  small: (random: Random) => joinLines('right', 1, random),
  medium: (random: Random) => joinLines('right', 2, random),
  big: (random: Random) => joinLines('right', 3, random),
};

const BY_ID = 'PARTITION BY id3 ORDER BY v3, v2, v1';

export const QUERIES: Record<'groups' | 'windows' | 'joins', Record<string, string>> = {
  groups: {
    'Sum by a small text key': 'SELECT name1, sum(v1) AS v1 FROM facts GROUP BY name1',
    'Sum by two text keys': 'SELECT name1, name2, sum(v1) AS v1 FROM facts GROUP BY name1, name2',
    'Sum and mean by 50,000 texts': 'SELECT name3, sum(v1) AS v1, avg(v3) AS v3 FROM facts GROUP BY name3',
    'Three means by a small key': 'SELECT id1, avg(v1) AS v1, avg(v2) AS v2, avg(v3) AS v3 FROM facts GROUP BY id1',
    'Three sums by 50,000 ids': 'SELECT id3, sum(v1) AS v1, sum(v2) AS v2, sum(v3) AS v3 FROM facts GROUP BY id3',
    'Median and deviation': 'SELECT id1, id2, median(v3) AS middle, stddev(v3) AS spread FROM facts GROUP BY id1, id2',
    'Range by 50,000 texts': 'SELECT name3, max(v1) - min(v2) AS spread FROM facts GROUP BY name3',
    'Top two of each group': `SELECT id3, v3 FROM
      (SELECT id3, v3, row_number() OVER (PARTITION BY id3 ORDER BY v3 DESC) AS place FROM facts) ranked WHERE place <= 2`,
    Correlation: 'SELECT name2, id1, pow(corr(v1, v2), 2) AS r2 FROM facts GROUP BY name2, id1',
    'Six keys': `SELECT name1, name2, name3, id1, id2, id3, sum(v3) AS v3, count(*) AS n FROM facts
      GROUP BY name1, name2, name3, id1, id2, id3`,
    'Count distinct by a small key': 'SELECT id1, count(DISTINCT id3) AS n FROM facts GROUP BY id1',
    'Count distinct texts': 'SELECT count(DISTINCT name3) AS n FROM facts',
  },
  windows: {
    Rank: 'SELECT id1, v3, rank() OVER (PARTITION BY id1 ORDER BY v3) AS place FROM facts',
    'Running sum': `SELECT id3, v3, sum(v1) OVER (${BY_ID} ROWS UNBOUNDED PRECEDING) AS total FROM facts`,
    Lag: `SELECT id3, v3, lag(v2) OVER (${BY_ID}) AS previous FROM facts`,
  },
  joins: {
    'Small table': 'SELECT x.*, s.name1 AS name4, v2 FROM x JOIN small s ON x.id1 = s.id1',
    'Medium table': `SELECT x.*, m.id1 AS id4, m.name1 AS name4, m.name2 AS name5, v2
      FROM x JOIN medium m ON x.id2 = m.id2`,
    'Medium table, outer': `SELECT x.*, m.id1 AS id4, m.name1 AS name4, m.name2 AS name5, v2
      FROM x LEFT JOIN medium m ON x.id2 = m.id2`,
    'Medium table, by text': `SELECT x.*, m.id1 AS id4, m.id2 AS id5, m.name1 AS name4, v2
      FROM x JOIN medium m ON x.name2 = m.name2`,
    'Large table': `SELECT x.*, b.id1 AS id4, b.id2 AS id5, b.name1 AS name4, b.name2 AS name5, b.name3 AS name6, v2
      FROM x JOIN big b ON x.id3 = b.id3`,
  },
};

/** Queries by their names, and the CSV files of the tables that they read. */
export interface Workload {
  tables: Record<string, Input>;
  queries: Record<string, string>;
  /** How often each query is timed, after its first run. */
  runs: number;
}

export function workloadOf(queries: Record<string, string>, runs = 3): Workload {
  const words = new Set(Object.values(queries).flatMap((sql) => sql.split(/\W+/)));
  const tables = Object.entries(TABLES).flatMap(([name, lines], seed) =>
    words.has(name) ? [[name, generatedInput(`analytics-${name}.csv`, () => lines(uniformRandom(seed)))] as const] : [],
  );
  return { tables: Object.fromEntries(tables), queries, runs };
}
