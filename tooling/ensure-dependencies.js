// Installs the dependencies if they are missing or older than the lock file, so that `npm start` and `npm test` work on
// a fresh clone. It is JavaScript because nothing that could compile TypeScript is there yet.
import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, readFileSync } from 'node:fs';

const root = new URL('../', import.meta.url);

function versionAt(path) {
  const manifest = new URL(`${path}/package.json`, root);
  return existsSync(manifest) ? JSON.parse(readFileSync(manifest, 'utf8')).version : undefined;
}

const { packages } = JSON.parse(readFileSync(new URL('package-lock.json', root), 'utf8'));
const isInstalled = Object.entries(packages).every(
  ([path, { version, optional }]) => path === '' || optional || versionAt(path) === version,
);

// A linked folder belongs to another checkout, and `npm ci` would empty it.
const isLinked = lstatSync(new URL('node_modules', root), { throwIfNoEntry: false })?.isSymbolicLink();

if (!isInstalled && !isLinked) {
  console.error('Installing dependencies...');
  // The flags overrule what an outer npm command, such as a global install or a dry run, passes down.
  const flags = ['--include=dev', '--global=false', '--dry-run=false', '--ignore-scripts', '--no-audit', '--no-fund'];
  const { status } = spawnSync(`npm ci ${flags.join(' ')}`, { cwd: root, shell: true, stdio: ['ignore', 2, 2] });
  process.exitCode = status ?? 1;
}
