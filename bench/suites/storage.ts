import { build, type Rolldown } from 'vite';
import { assemblyScript } from '../../tooling/assemblyscript.ts';
import { inChromium } from '../harness/chromium.ts';
import { timingRow, type Suite, type Timing } from '../harness/suite.ts';
import type { Rates } from '../kernels/coding.ts';

const CODES = ['RS-6-3', 'RS-3-2'];
const ROWS = 4_000_000;

/** No cell can reach the coder without the nodes, so it is bundled apart and handed to the executors as text. */
async function bundleCoder(): Promise<string> {
  const lib = { entry: 'bench/kernels/coding.ts', formats: ['iife' as const], name: 'coder' };
  const built = await build({
    configFile: false,
    logLevel: 'warn',
    plugins: [assemblyScript()],
    build: { write: false, lib },
  });
  return (built as Rolldown.RolldownOutput[])[0].output[0].code;
}

export const cases: Suite = {
  async 'reed-solomon'() {
    const results = await inChromium<Rates[][]>(`
      const source = ${JSON.stringify(`${await bundleCoder()}; return coder`)}
      const results = []
      for (const policy of ${JSON.stringify(CODES)}) {
        results.push(await sc.parallelize([1, 2], 2).map(() => new Function(source)().measureCoding(policy)).collect())
      }
      report(results)`);
    return results.map((rates, i) => {
      const slowest = (work: keyof Rates): number => Math.min(...rates.map((rate) => rate[work]));
      return {
        work: `${CODES[i]} in memory, on the slower of two executors at once`,
        'encode GB/s': slowest('encode'),
        'decode GB/s': slowest('decode'),
        'checksum GB/s': slowest('checksum'),
      };
    });
  },

  async 'table-of-64MB'() {
    const timings = await inChromium<Record<string, Timing>>(`
      const rows = spark.range(${ROWS}).selectExpr('id', 'id % 1000 AS item', 'id / 7 AS score').cache()
      const total = async (table) => (await table.agg(F.sum('item').as('total')).first()).total
      const expected = await total(rows)
      const save = () => rows.write.saveAsTable('t', { mode: 'overwrite' })
      const read = () => timed(async () => {
        if ((await total(spark.table('t'))) !== expected) throw new Error('The table differs.')
      }, { runs: 3, before: () => spark.cluster.dropKeptResults() })
      report({
        'Save as replicas': await timed(save, { runs: 3 }),
        'Read replicas': await read(),
        'Encode as RS-6-3': await timed(() => spark.storage.encode('t'), { runs: 3, before: save }),
        'Read RS-6-3': await read(),
      })`);
    return Object.entries(timings).map(([work, timing]) => timingRow(work, timing));
  },
};
