// Folders that Spark, pyarrow and DuckDB wrote, read by Kindling and by Spark itself.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { DuckDBInstance } from '@duckdb/node-api';
import { beforeAll, describe, expect, test } from 'vitest';
import { startCli } from '../support/cli.ts';
import { QUICK_SPARK, sparkPython } from '../support/real-spark.ts';
import { useSpark } from '../support/spark.ts';

const SCRIPT = fileURLToPath(new URL('folders/write-and-read.py', import.meta.url));
const { SPARK_HOME } = process.env;

const READS: [format: string, names: string[], options?: object][] = [
  ['parquet', ['spark-parquet']],
  ['json', ['spark-json']],
  ['csv', ['spark-csv'], { header: true, inferSchema: true }],
  ['text', ['spark-text']],
  ['parquet', ['spark-typed']],
  ['parquet', ['arrow']],
  ['parquet', ['duck']],
  ['parquet', ['duck-twice']],
  ['parquet', ['spark-parquet/year=2024']],
  ['parquet', ['spark-parquet/year=202[34]/*/*.parquet']],
  ['parquet', ['spark-parquet/year={2023,2025}', 'spark-parquet/year=2024'], { basePath: 'spark-parquet' }],
  ['parquet', ['spark-parquet'], { recursiveFileLookup: true, pathGlobFilter: 'part-*' }],
  ['parquet', ['spark-parquet'], { schema: 'year STRING, n BIGINT' }],
  ['text', ['notes'], { wholetext: true }],
  ['text', ['notes'], { lineSep: '\n\n' }],
  ['text', ['notes/*.txt']],
];

const rowsOf = async (table) =>
  (await table.selectExpr('to_json(struct(*)) AS row').collect()).map(({ row }) => row).sort();

describe.skipIf(!SPARK_HOME)('as Spark reads them', () => {
  const { spark, folder, addFile } = useSpark();
  let answers: { columns: string[]; rows: string[] }[];

  beforeAll(async () => {
    addFile('notes/a.txt', 'one\r\ntwo\n\n\nthree\n');
    addFile('notes/b.txt', '');
    const duck = await (await DuckDBInstance.create()).connect();
    const rows = `FROM (VALUES (1::BIGINT, 2023, 'São Paulo'), (2, 2024, 'a/b=c%'), (3, 2024, 'x+y')) t(n, year, city)`;
    await duck.run(`COPY (${rows}) TO '${folder}/duck' (FORMAT parquet, PARTITION_BY (year, city))`);
    await duck.run(
      `COPY (FROM (${rows}) SELECT year, n) TO '${folder}/duck-twice' (FORMAT parquet, PARTITION_BY year, WRITE_PARTITION_COLUMNS)`,
    );
    const env = { ...process.env, SPARK_LOCAL_IP: '127.0.0.1', LANG: 'C.UTF-8' };
    execFileSync(sparkPython(SPARK_HOME!), [SCRIPT, JSON.stringify(READS)], { cwd: folder, env, stdio: 'pipe' });
    answers = JSON.parse(readFileSync(join(folder, 'answers.json'), 'utf8'));
  }, 600_000);

  test.each(READS.map((read, i) => [...read.slice(0, 2), i] as [string, string[], number]))(
    '%s of %s (%i)',
    async (format, names, i) => {
      const table = spark.read[format](names, READS[i][2]);
      const columns = (await table.schema()).map(({ name, type }) => `${name} ${type}`);
      // Kindling's whole numbers in CSV are always bigint.
      expect(columns).toEqual(answers[i].columns.map((column) => column.replace(/^n int$/, 'n bigint')));
      // Spark reads each escaped byte of UTF-8 as a character of its own.
      expect(await rowsOf(table)).toEqual(answers[i].rows.map((row) => row.replace('SÃ£o', 'São')).sort());
    },
  );

  test('the exported job reads the same rows', { timeout: 600_000 }, async () => {
    addFile('odd [1]/a,b 1.csv', 'n\n1\n');
    addFile('odd [1]/a,b 2.csv', 'n\n2\n');
    addFile('odd [1]/a,b 2.sample-1pct.csv', 'n\n9\n');
    const reads = [...READS, ['csv', ['odd [1]/a,b *.csv', 'odd [1]/a,b 1.csv']] as (typeof READS)[0]];
    const code = reads.map(
      ([format, names, options = {}], i) =>
        `await spark.read.${format}(${JSON.stringify(names)}, ${JSON.stringify(options)}).write.parquet('${i}')`,
    );
    addFile('book.md', `~~~ts\n${code.join('\n')}\n~~~\n`);
    const args = ['submit', 'book.md', '--master', 'local[1]', '--out', 'exported', '--', ...QUICK_SPARK];
    const { code: exitCode, stderr } = await startCli(folder, args).result();
    expect(exitCode, stderr.slice(-3000)).toBe(0);
    for (const [i, [format, names, options]] of reads.entries())
      expect
        .soft(await rowsOf(spark.read.parquet(`exported/${i}`)), code[i])
        .toEqual(await rowsOf(spark.read[format](names, options)));
  });
});
