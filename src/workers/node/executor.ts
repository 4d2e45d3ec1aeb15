import '../recent-built-ins.ts';
import '../operators.ts';
import { runExecutorThread } from '../../engine/core/executor/executor.ts';
import { readNodeFile } from '../../engine/core/host/node-files.ts';
import { acceptNodePort } from '../../engine/core/host/node-threads.ts';

runExecutorThread(await acceptNodePort(), readNodeFile);
