import '../../api/index.ts';
import { runExecutorThread } from '../../engine/executor/executor-thread.ts';
import { readBrowserFile } from '../../engine/host/browser-host.ts';
import { acceptBrowserPort } from '../../engine/host/browser-threads.ts';
import { lockDown } from '../../notebook/trust/lockdown.ts';

lockDown();
runExecutorThread(await acceptBrowserPort(), readBrowserFile);
