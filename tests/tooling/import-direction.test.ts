import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';

const REFUSED = {
  'src/engine/core/driver/value.ts': "import { a } from '../../../io/tables/service.ts';",
  'src/engine/core/memory/type.ts': "import type { A } from '../driver/job.ts';",
  'src/engine/data/columns/inline-type.ts': "export type A = import('../../sql/bound.ts').Bound;",
  'src/engine/sql/dynamic.ts': "await import('../../api/index.ts');",
  'src/io/files/export-all.ts': "export * from '../../algorithms/graph/hits.ts';",
  'src/io/files/export-one.ts': "export { a } from '../../algorithms/graph/hits.ts';",
  'src/api/graph/side-effect.ts': "import '../spark.ts';",
  'src/cli/same-layer.ts': "import '../ui/main.tsx';",
  'src/engine/unlisted/folder.ts': "import '../core/plan/plan.ts';",
  'src/engine/rdd/unlisted/parent.ts': "import '../wide.ts';",
  'src/engine/rdd/outside.ts': "import '../../../tests/support/spark.ts';",
};

const ALLOWED = {
  'src/io/tables/down.ts': "import '../../engine/core/plan/plan.ts';",
  'src/engine/core/driver/sibling.ts': "import './job.ts';",
  'src/api/rdd/mutual.ts': "import '../dataframe/dataframe.ts';",
  'src/api/dataframe/mutual.ts': "import '../rdd/rdd.ts';",
  'tests/anything.ts': "import '../src/ui/main.tsx';",
};

test("the project's linter refuses every kind of upward import, and no other", () => {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'kindling-test-')));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const path of ['package.json', '.oxlintrc.json', 'tooling/lint']) {
    cpSync(path, join(root, path), { recursive: true });
  }
  for (const [path, text] of Object.entries({ ...REFUSED, ...ALLOWED })) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }

  const command = [resolve('node_modules/oxlint/bin/oxlint'), '--format', 'json'];
  const { status, stdout } = spawnSync(process.execPath, command, { cwd: root, encoding: 'utf8' });

  const found = JSON.parse(stdout).diagnostics.filter(({ code }) => code === 'kindling(import-direction)');
  expect(found.map(({ filename }) => filename).sort()).toEqual(Object.keys(REFUSED).sort());
  expect(status).toBe(1);
});
