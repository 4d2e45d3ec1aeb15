import { describe, expect, test } from 'vitest';
import * as spellings from '../../../src/api/dataframe/functions/spellings.ts';
import { LISTED_FUNCTIONS } from '../../../src/engine/sql/analysis/function-table.ts';
import { toOutput } from '../../../src/api/outputs/output.ts';
import { useSpark } from '../../support/spark.ts';

const { spark, F, printed } = useSpark();

const films = spark.createDataFrame([
  { id: 1, title: 'Alien', stars: 4.5 },
  { id: 2, title: '七人の侍', stars: null },
  { id: 3, title: 'Dr. Strangelove or: How I Learned', stars: 5 },
]);

const column = async (df) => (await df.collect()).map((row) => Object.values(row)[0]);

describe('createDataFrame', () => {
  test('gives back what it was given', async () => {
    const rows = [
      { n: 2n ** 62n, at: new Date(5), list: [1, null], inner: { a: 'x' }, other: new Set([1]), mixed: 1 },
      { n: -1, at: null, list: [], inner: null, other: new Map([[1, 2]]), mixed: 'one' },
    ];
    const df = spark.createDataFrame(rows);
    expect((await df.schema()).map(({ type }) => type)).toEqual([
      'bigint',
      'timestamp',
      'array<bigint>',
      'struct<a:string>',
      'object',
      'object',
    ]);
    expect(await df.repartition(2).orderBy(F.desc('n')).collect()).toEqual(rows);
  });

  test('refuses a name that no object has, which would be a column of nulls', () => {
    expect(() => spark.createDataFrame([{ title: 'Up' }], ['titel'])).toThrow(/No row has the key "titel".*title/);
  });

  test('takes arrays with names or a schema, and no rows at all', async () => {
    expect(await spark.createDataFrame([[1, 'a']], ['n', 's']).collect()).toEqual([{ n: 1, s: 'a' }]);
    const typed = spark.createDataFrame(
      [[1, new Date('2024-05-06T07:00Z'), { 1: 2 }]],
      'x DOUBLE, d DATE, m MAP<INT, INT>',
    );
    expect(await typed.selectExpr('string(x) x', 'd', 'm[1] v').first()).toEqual({
      x: '1.0',
      d: new Date('2024-05-06'),
      v: 2,
    });
    expect(await spark.createDataFrame([], 'a INT').agg(F.count('*').as('n')).collect()).toEqual([{ n: 0 }]);
    expect(await spark.createDataFrame([]).first()).toBeNull();
  });

  test('names the row that does not fit', () => {
    expect(() => spark.createDataFrame([[1], ['x']], 'n INT')).toThrow(
      'Row 2, column "n": A column of type int cannot hold "x".',
    );
    expect(() => spark.createDataFrame([[1, 2], [3]])).toThrow('Row 2 must be an object, or an array of 2 values');
  });
});

describe('names and text', () => {
  test.each(['__proto__', 'constructor', 'a.b', '`', '"]; throw 1; //', '*/ ${x} \n', ' '])(
    '%j is an ordinary name and value',
    async (text) => {
      const df = spark.createDataFrame([[text, 1]], [text, 'n']);
      const quoted = F.col(`\`${text.replaceAll('`', '``')}\``);
      const [row] = await df.filter(quoted.equalTo(text)).groupBy(quoted).count().collect();
      expect(Object.entries(row)).toEqual([
        [text, text],
        ['count', 1],
      ]);
      expect(await column(spark.sql('SELECT :text', { text }))).toEqual([text]);
    },
  );

  test('columns of one name all reach the row', async () => {
    expect(await films.select('id', F.lit(0).as('id')).first()).toEqual({ id: 1, id_2: 0 });
  });

  test('an unknown column suggests the nearest', async () => {
    const message = 'There is no column "titel". Did you mean "title"?';
    for (const df of [
      films.select('titel'),
      films.drop('titel'),
      films.withColumnRenamed('titel', 'x'),
      films.join(films, 'titel'),
      films.na.drop({ subset: ['titel'] }),
    ]) {
      await expect(df.count()).rejects.toThrow(message);
    }
  });

  test('an aggregate can be repeated to mean its column', async () => {
    const means = films.groupBy('id').avg('stars');
    expect(await column(means.filter('avg(stars) > 1').orderBy(F.avg('stars').desc()))).toEqual([3, 1]);
  });

  test('an order that would be ignored is refused', () => {
    expect(() => films.orderBy(F.expr('id DESC'))).toThrow('DESC has no effect');
    expect(() => films.orderBy('id', { ascending: false })).toThrow('F.desc(name)');
  });

  test('JavaScript operators on a column are refused', () => {
    expect(() => F.col('id') > 1).toThrow("JavaScript's operators do not work on a column");
    expect(() => films.filter(F.col('id') === 1)).toThrow('but it is false');
    expect(() => films.join(films, 'id', 'lfet')).toThrow('Did you mean "left"?');
  });
});

describe('joins', () => {
  test('col tells the sides apart, also in a self-join and after cache', async () => {
    const later = films.filter('id > 1');
    const joined = films.join(later, films.col('id').lt(later.col('id')));
    const pairs = () => joined.select(films.col('id'), later.col('id')).toDF('a', 'b').orderBy('a', 'b').collect();
    const expected = [
      { a: 1, b: 2 },
      { a: 1, b: 3 },
      { a: 2, b: 3 },
    ];
    expect(await pairs()).toEqual(expected);
    joined.cache();
    expect(await pairs()).toEqual(expected);
    await expect(films.join(films, films.col('id').equalTo(films.col('id'))).count()).rejects.toThrow(
      /ambiguous.*alias/,
    );
  });

  test('col never stands for the column of another DataFrame', async () => {
    const other = spark.range(2);
    await expect(films.join(other, films.col('title').equalTo(other.col('title'))).count()).rejects.toThrow(
      'does not supply the column "title"',
    );
  });

  test('cache hides no column that could be named without it', async () => {
    const other = spark.range(2);
    const joined = films.join(other, 'id', 'left').cache();
    expect(await column(joined.select(other.col('id')))).toEqual([1, null, null]);
    expect(await column(films.select('id').cache().orderBy(F.desc('stars')))).toEqual([3, 1, 2]);
  });

  test('an integer id matches any text that spells it, and other text matches nothing', async () => {
    const texts = spark.createDataFrame(['1', '02', 'three', '3'], ['id']);
    films.createOrReplaceTempView('films');
    texts.createOrReplaceTempView('texts');
    expect(await column(texts.join(films, 'id'))).toEqual(['1', '02', '3']);
    expect(await column(films.join(texts, 'id', 'full').orderBy('id'))).toEqual(['1', '2', '3', 'three']);
    for (const rest of [
      'JOIN texts t ON f.id = t.id',
      ', texts t WHERE f.id = t.id',
      'WHERE id IN (SELECT id FROM texts)',
      'WHERE EXISTS (SELECT 1 FROM texts WHERE id = f.id)',
    ]) {
      expect(await column(spark.sql(`SELECT f.id FROM films f ${rest}`))).toEqual([1, 2, 3]);
    }
  });
});

describe('showing', () => {
  test('show draws the table as Spark does', async () => {
    await films.show();
    expect(printed.at(-1).split('\n')).toEqual([
      '+---+--------------------+-----+',
      '| id|               title|stars|',
      '+---+--------------------+-----+',
      '|  1|               Alien|  4.5|',
      '|  2|            七人の侍| NULL|',
      '|  3|Dr. Strangelove o...|  5.0|',
      '+---+--------------------+-----+',
    ]);
    await films.select('title').show(1, false);
    expect(printed.at(-1)).toBe('+-----+\n|title|\n+-----+\n|Alien|\n+-----+\nonly showing top 1 row');
  });

  test('printSchema draws nested types', async () => {
    await films.select('id', F.array(F.struct('title')).as('all')).printSchema();
    expect(printed.at(-1).split('\n')).toEqual([
      'root',
      ' |-- id: bigint',
      ' |-- all: array',
      ' |    |-- element: struct',
      ' |    |    |-- title: string',
    ]);
  });

  test('a cell gets the first rows and the total', async () => {
    const output = await spark.range(1000).orderBy(F.desc('id'))[toOutput]();
    expect(output).toMatchObject({ kind: 'table', columns: [{ name: 'id', type: 'bigint' }], totalRows: 1000 });
    expect(output.rows).toEqual(Array.from({ length: 100 }, (_, i) => [999 - i]));
  });
});

describe('samples', () => {
  const numbers = spark.range(20_000);

  test('nest, repeat with a seed, and differ without one', async () => {
    const [small, large] = await Promise.all(
      [0.1, 0.3].map((fraction) => column(numbers.sample(fraction, { seed: 3 }))),
    );
    expect(small.length / 20_000).toBeCloseTo(0.1, 1.7);
    const inLarge = new Set(large);
    expect(small.filter((id) => !inLarge.has(id))).toEqual([]);
    expect(await column(numbers.sample(0.1, 3))).toEqual(small);
    expect(await column(numbers.sample(0.01))).not.toEqual(await column(numbers.sample(0.01)));
    expect((await numbers.sample(2, { withReplacement: true }).count()) / 40_000).toBeCloseTo(1, 1.5);
  });

  test('by a key keep all its rows or none', async () => {
    const sizes = await numbers
      .selectExpr('string(id % 200) key')
      .sample(0.25, { by: 'key', seed: 1 })
      .groupBy('key')
      .count()
      .collect();
    expect(new Set(sizes.map(({ count }) => count))).toEqual(new Set([100]));
    expect(sizes.length).toBeGreaterThan(30);
    expect(sizes.length).toBeLessThan(70);
  });

  test('of a split stay apart when the parts are read differently, or a step is cached in between', async () => {
    const joined = numbers
      .selectExpr('id', 'id % 50 k')
      .join(spark.range(60).toDF('k'), 'k')
      .groupBy('id', 'k')
      .count();
    const [first, second] = joined.filter('k < 40').orderBy('k').randomSplit([1, 1], { seed: 5 });
    const low = await column(first.filter('k < 20').select('id'));
    const high = await column(first.filter('k >= 20'));
    joined.cache();
    const rest = await column(second);
    expect(await first.count()).toBe(low.length + high.length);
    expect([...low, ...high, ...rest].sort((a, b) => a - b)).toEqual(
      (await column(numbers)).filter((id) => id % 50 < 40),
    );
  });

  test('rand is fixed when the DataFrame is defined', async () => {
    const drawn = numbers.withColumn('r', F.rand());
    const { mean } = await drawn.agg(F.avg('r').as('mean')).first();
    expect(mean).toBeCloseTo(0.5, 1.7);
    expect(await drawn.filter('id = 12345').collect()).toEqual([(await drawn.collect())[12345]]);
  });
});

describe('limits', () => {
  test('an oversized collect is refused with its size', async () => {
    const wide = spark.range(2_000_000).select(Array.from({ length: 80 }, (_, i) => F.col('id').as(`c${i}`)));
    await expect(wide.collect()).rejects.toThrow(/2,000,000 rows, about 1\.\d+ GiB.*take\(n\)/);
  });

  test('a cross join that cannot fit is refused, and its first rows can still be taken', async () => {
    const huge = spark.range(1_000_000).crossJoin(spark.range(1_000_000).toDF('other'));
    await expect(huge.collect()).rejects.toThrow(/This join gives at least 250,000,000,000 rows.*memory budget/);
    expect(await huge.take(2)).toEqual([
      { id: 0, other: 0 },
      { id: 0, other: 1 },
    ]);
  });

  test.each(['sequence(1, 1000000)', 'array_repeat(id, 1000000)'])(
    'an explode that cannot fit is refused before its arrays are made: %s',
    async (list) => {
      const huge = spark.range(100_000).selectExpr(`explode(${list})`);
      await expect(huge.count()).rejects.toThrow(/This explode gives at least 25,000,000,000 rows.*memory budget/);
    },
  );

  test('a long chain of steps runs, and a plan that doubles in a loop is refused', async () => {
    let chain = spark.range(3);
    for (let i = 0; i < 500; i++) chain = chain.withColumn('id', F.col('id').plus(1));
    expect(await column(chain)).toEqual([500, 501, 502]);
    let doubled = spark.range(3);
    for (let i = 0; i < 40; i++) doubled = doubled.union(doubled);
    await expect(doubled.count()).rejects.toThrow('call cache() on the result of each round');
  });
});

test('every function of F is one that the planner knows', async () => {
  const names = [...LISTED_FUNCTIONS.keys(), ...Object.keys(spellings)];
  const messages = await Promise.all(
    names.map((name) => {
      const count = spellings[name]?.length ?? LISTED_FUNCTIONS.get(name).parameters.length;
      const takesLambda = (i) => LISTED_FUNCTIONS.get(name)?.parameters[i]?.kind === 'lambda';
      const args = Array.from({ length: count }, (_, i) => (takesLambda(i) ? (x) => x : F.col('id')));
      return films
        .select(F[name](...args))
        .schema()
        .then(
          () => '',
          (error) => error.message,
        );
    }),
  );
  expect(names.length).toBeGreaterThan(150);
  expect(messages.filter((message) => /The function \w+ is not supported/.test(message))).toEqual([]);
});

test('a function of the row, and a struct, number a repeated name as collect does', async () => {
  const pairs = spark.range(2).crossJoin(spark.range(2));
  expect(await pairs.filter((row) => row.id < row.id_2).collect()).toEqual([{ id: 0, id_2: 1 }]);
  const structs = pairs.select(F.struct('*').as('pair'));
  expect((await column(structs))[1]).toEqual({ id: 0, id_2: 1 });
  const same = F.udf((pair) => pair, 'struct<id:bigint,id:bigint>');
  expect(await column(structs.select(same('pair')))).toEqual(await column(structs));
});

test('a replacement names a group by as many digits as make one that exists, as in Java', async () => {
  const replaced = (pattern) => column(spark.range(1).select(F.regexp_replace(F.lit('abcdefghijk'), pattern, '$11')));
  expect(await replaced('(.)'.repeat(11))).toEqual(['k']);
  expect(await replaced('(.).*')).toEqual(['a1']);
});

describe('stat', () => {
  const pairs = spark.sql(`SELECT * FROM VALUES (1, 2D), (2, NULL), (3, 7D), (NULL, 1D), (3, 5D) t(a, b)`);

  test('corr and cov count null as 0, as Spark does', async () => {
    // Of (1, 2, 3, 0, 3) and (2, 0, 7, 1, 5), the sums of squares about the mean are 6.8 and 34, and of products 11.
    expect(await pairs.stat.cov('a', 'b')).toBeCloseTo(11 / 4, 12);
    expect(await pairs.stat.corr('a', 'b')).toBeCloseTo(11 / Math.sqrt(6.8 * 34), 12);
    expect([await pairs.limit(0).stat.corr('a', 'b'), await pairs.limit(0).stat.cov('a', 'b')]).toEqual([NaN, 0]);
    await expect(films.stat.corr('id', 'title')).rejects.toThrow('"title" is of type string');
  });

  test('approxQuantile skips null and NaN', async () => {
    const withNaN = pairs.union(spark.sql("SELECT NULL, double('NaN')"));
    expect(await withNaN.stat.approxQuantile(['a', 'b'], [0, 0.5, 1], 0.1)).toEqual([
      [1, 2, 3],
      [1, 2, 7],
    ]);
    expect(await pairs.limit(0).stat.approxQuantile('a', [0.5])).toEqual([]);
  });

  test('freqItems keeps the most frequent values', async () => {
    expect(await pairs.stat.freqItems('a', 0.6).collect()).toEqual([{ a_freqItems: [3] }]);
  });
});
