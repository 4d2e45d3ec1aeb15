import { chmodSync } from 'node:fs';
import { defineConfig, type Plugin } from 'vite';
import { apiOutline } from './tooling/api-outline.ts';
import { assemblyScript } from './tooling/assemblyscript.ts';
import { buildProgress } from './tooling/build-progress.ts';
import { bundledLicenses } from './tooling/licenses/plugin.ts';
import { pythonFiles, pythonNames } from './tooling/python/plugin.ts';
import { reportViewer } from './tooling/report-viewer.ts';

/** npm marks a command executable only when it first links it, and a later build writes the file anew. */
const executableCommand: Plugin = {
  name: 'executable-command',
  writeBundle: ({ dir }) => chmodSync(`${dir}/cli.js`, 0o755),
};

const licenses = bundledLicenses();

/** The command line and its worker threads, with every dependency bundled in. */
export default defineConfig({
  plugins: [
    buildProgress('the command line'),
    assemblyScript(),
    apiOutline(),
    pythonFiles(),
    pythonNames(),
    reportViewer(licenses),
    licenses.write,
    executableCommand,
  ],
  publicDir: false,
  ssr: { noExternal: true },
  build: {
    ssr: true,
    target: 'node20',
    outDir: 'dist/node',
    rolldownOptions: {
      input: {
        cli: 'src/cli/main.ts',
        kernel: 'src/workers/node/kernel.ts',
        python: 'src/workers/node/python.ts',
        driver: 'src/workers/node/driver.ts',
        executor: 'src/workers/node/executor.ts',
      },
    },
  },
});
