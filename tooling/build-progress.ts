import type { Plugin } from 'vite';

/** For `rolldownOptions.checks`. Rolldown warns when plugins take much of a build's time, as ours always do. */
export const NO_TIMINGS = { bundlerTimings: false };

/** Makes a build print one line, and then only warnings and errors. `vite build --logLevel info` prints everything. */
export function buildProgress(subject: string): Plugin {
  return {
    name: 'build-progress',
    apply: 'build',
    config: ({ logLevel = 'warn' }) => ({
      logLevel,
      build: { rolldownOptions: { checks: NO_TIMINGS } },
      worker: { rolldownOptions: { checks: NO_TIMINGS } },
    }),
    configResolved: () => console.error(`Building ${subject}...`),
  };
}
