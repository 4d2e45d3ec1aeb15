import { defineConfig } from 'vite';
import { assemblyScript } from './tooling/assemblyscript.ts';
import { bundledLicenses } from './tooling/licenses.ts';

/** The command line and its worker threads, with every dependency bundled in. */
export default defineConfig({
  plugins: [assemblyScript(), bundledLicenses().write],
  publicDir: false,
  logLevel: 'warn',
  ssr: { noExternal: true },
  build: {
    ssr: true,
    target: 'node20',
    outDir: 'dist/node',
    rolldownOptions: {
      input: {
        cli: 'src/cli/main.ts',
        kernel: 'src/workers/node/kernel.ts',
        driver: 'src/workers/node/driver.ts',
        executor: 'src/workers/node/executor.ts',
      },
    },
  },
});
