import { defineConfig } from 'vite';

/** The command line and its worker threads, with every dependency bundled in. */
export default defineConfig({
  publicDir: false,
  logLevel: 'warn',
  ssr: { noExternal: true },
  build: {
    ssr: true,
    target: 'node20',
    outDir: 'dist/node',
    rolldownOptions: {
      input: {
        driver: 'src/workers/node/driver.ts',
        executor: 'src/workers/node/executor.ts',
      },
    },
  },
});
