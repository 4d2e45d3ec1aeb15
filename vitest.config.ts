import { defineConfig } from 'vitest/config';
import { apiOutline } from './tooling/api-outline.ts';
import { assemblyScript } from './tooling/assemblyscript.ts';

/** Named by each project, since one that a project inherits from the root runs twice. */
const globalSetup = 'tests/support/build-workers.ts';

/** These need nothing more than the others, but would take `npm test` past five minutes. */
const SLOW = [
  'tests/api/rdd/chains.test.ts',
  'tests/cli/earlier-releases.test.ts',
  'tests/engine/core/driver/simulation.test.ts',
  'tests/engine/sql/{growth,spark-agreement}.test.ts',
  'tests/io/files/damage.test.ts',
  'tests/notebook/sampling/sample-dial.test.ts',
  'tests/spark-export/export.test.ts',
];

export default defineConfig({
  plugins: [assemblyScript(), apiOutline()],
  test: {
    // Loading the engine again for each file would take a quarter of the run. Each file still has its own cluster.
    isolate: false,
    restoreMocks: true,
    maxWorkers: '100%',
    // These only end a test that hangs, so they leave room for a machine that is several times slower.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 10 } },
    projects: [
      {
        extends: true,
        test: { name: 'unit', globalSetup, include: ['tests/**/*.test.ts'], exclude: ['tests/reference/**', ...SLOW] },
      },
      // These need the public data sets, or Apache Spark, or more time.
      {
        extends: true,
        test: {
          name: 'reference',
          globalSetup,
          include: [
            'tests/reference/**/*.test.ts',
            ...SLOW,
            // These also run in `npm test`, with fewer cases.
            'tests/io/files/{splits,round-trip}.test.ts',
            'tests/notebook/runner/staleness.test.ts',
          ],
          env: { PROPERTY_SCALE: '4' },
        },
      },
    ],
  },
});
