import { acceptBrowserPort } from '../../engine/core/host/browser-threads.ts';
import { runPythonThread } from '../../notebook/python/bridge/python-thread.ts';
import { lockDown } from '../../notebook/trust/lockdown.ts';

lockDown();
runPythonThread(await acceptBrowserPort());
