import './recent-built-ins.ts';
import '../../api/index.ts';
import { runExecutorThread } from '../../engine/executor/executor-thread.ts';
import { readNodeFile } from '../../engine/host/node-files.ts';
import { acceptNodePort } from '../../engine/host/node-threads.ts';

runExecutorThread(await acceptNodePort(), readNodeFile);
