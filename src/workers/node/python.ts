import { acceptNodePort } from '../../engine/core/host/node-threads.ts';
import { runPythonThread } from '../../notebook/python/bridge/python-thread.ts';

runPythonThread(await acceptNodePort());
