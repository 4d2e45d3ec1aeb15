import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { build, type InlineConfig } from 'vite';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { buildProgress } from '../../tooling/build-progress.ts';
import { bundledLicenses } from '../../tooling/licenses/plugin.ts';
import { startCell } from '../support/cli.ts';

function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'kindling-test-')));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** Builds `main.js` of a project with these files. Each package in them has a licence, unless it has `LICENSE: ''`. */
async function buildProject(files: Record<string, string>, config: InlineConfig) {
  const root = scratchFolder();
  const names = Object.keys(files).flatMap((path) => /^node_modules\/((?:@\w+\/)?\w+)/.exec(path)?.[1] ?? []);
  const manifests = names.flatMap((name) => [
    [`node_modules/${name}/package.json`, JSON.stringify({ name, version: '1.0.0', license: 'MIT' })],
    [`node_modules/${name}/LICENSE`, `Terms of ${name}.`],
  ]);
  const page = ['index.html', '<script type="module" src="/main.js"></script>'];
  for (const [path, text] of [page, ...manifests, ...Object.entries(files)]) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  await build({ root, configFile: false, ...config });
  return root;
}

const usingPackage = (name: string) => ({
  'main.js': `import '${name}';`,
  [`node_modules/${name}/index.js`]: 'alert(1)',
});

describe('licenses.txt', () => {
  async function licensesOf(files: Record<string, string>, { write, collect } = bundledLicenses()) {
    const root = await buildProject(files, {
      logLevel: 'silent',
      plugins: [write],
      worker: { plugins: () => [collect()] },
    });
    return readFileSync(join(root, 'dist/licenses.txt'), 'utf8');
  }

  test('has the packages of scripts, workers, style sheets, fonts and pictures, and no others', async () => {
    const text = await licensesOf({
      'main.js': `import 'script'; import './main.css';
        new Worker(new URL('./worker.js', import.meta.url));
        alert(new URL('./node_modules/picture/large.png', import.meta.url));`,
      'worker.js': "import 'threaded';",
      'main.css': "@import './nested.css'; /* url(unused/font.woff2) */",
      'nested.css': "@import 'styles/index.css'; @font-face { src: url('@fonts/inlined/font.woff2'); }",
      'node_modules/script/index.js': 'alert(1)',
      'node_modules/script/NOTICE': 'A notice.',
      'node_modules/threaded/index.js': 'postMessage(1)',
      'node_modules/styles/index.css': 'p { color: red }',
      'node_modules/@fonts/inlined/font.woff2': 'font',
      'node_modules/picture/large.png': 'x'.repeat(5000),
      'node_modules/unused/font.woff2': 'font',
    });
    expect(text.match(/(?<=^Terms of ).*(?=\.)/gm)).toEqual([
      '@fonts/inlined',
      'picture',
      'script',
      'styles',
      'threaded',
    ]);
    expect(text).toContain('== script 1.0.0 (MIT) ==\n\nTerms of script.\n\nA notice.');
  });

  test('fails the build for a package with a notice but no licence text', async () => {
    const files = { ...usingPackage('bare'), 'node_modules/bare/LICENSE': '', 'node_modules/bare/NOTICE': 'A notice.' };
    await expect(licensesOf(files)).rejects.toThrow('no licence text: bare 1.0.0');
  });

  test('takes a supplied text for a package that is published without one', async () => {
    const text = await licensesOf({ ...usingPackage('sirv'), 'node_modules/sirv/LICENSE': '' });
    expect(text).toMatch(/== sirv [^]*Luke Edwards[^]*Permission is hereby granted/);
  });

  test('fails a later inner build that bundles a package which it does not list', async () => {
    const licenses = bundledLicenses();
    await licensesOf(usingPackage('early'), licenses);
    const later = buildProject(usingPackage('late'), { logLevel: 'silent', plugins: [licenses.collect()] });
    await expect(later).rejects.toThrow(/late was bundled after licenses.txt/);
  });

  test("of the command line, and a report's own list, have the fonts that a report embeds", async () => {
    const folder = scratchFolder();
    await startCell(folder, '1', '--html', 'report.html').result();
    const commandLine = readFileSync('dist/node/licenses.txt', 'utf8');
    for (const text of [commandLine, readFileSync(join(folder, 'report.html'), 'utf8').split('id="licenses"')[1]]) {
      expect(text.match(/== @fontsource-variable\/[^=]*==[^=]*SIL OPEN FONT LICENSE/g)).toHaveLength(2);
    }
    expect(commandLine).toMatch(/== @polka\/url [^=]*==\s+The MIT License/);
  });
});

test('a build prints one line of progress, and its warnings and errors', async () => {
  const lines: string[] = [];
  for (const method of ['log', 'warn', 'error'] as const) {
    vi.spyOn(console, method).mockImplementation((line) => void lines.push(line));
  }
  const config = () => ({ plugins: [buildProgress('the example')] });
  await buildProject({ 'main.js': 'alert(1)' }, config());
  expect(lines).toEqual(['Building the example...']);
  await buildProject({ 'main.js': "import './main.css';", 'main.css': 'p { background: url(absent.png) }' }, config());
  expect(lines.join('\n')).toMatch(/absent.png .*didn't resolve/);
  await expect(buildProject({ 'main.js': "import './absent.js';" }, config())).rejects.toThrow('absent.js');
});
