import '../recent-built-ins.ts';
import '../operators.ts';
import { readNodeFile } from '../../engine/core/host/node-files.ts';
import { acceptNodePort, nodeThreads } from '../../engine/core/host/node-threads.ts';
import { runKernelThread } from '../../notebook/kernel/kernel-thread.ts';

runKernelThread(await acceptNodePort(), {
  ...nodeThreads(new URL(import.meta.url)),
  readFile: readNodeFile,
  onUncaught(report) {
    process.on('unhandledRejection', (reason) => report(reason, 'rejection'));
    process.on('uncaughtException', (error) => report(error, 'exception'));
  },
});
