import { runDriverThread } from '../../engine/core/cluster/driver-server.ts';
import { acceptBrowserPort } from '../../engine/core/host/browser-threads.ts';
import '../operators.ts';

runDriverThread(await acceptBrowserPort());
