import '../../api/index.ts';
import '../../spark-export/translate.ts';
import { runDriverThread } from '../../engine/cluster/driver-server.ts';
import { acceptBrowserPort } from '../../engine/host/browser-threads.ts';

runDriverThread(await acceptBrowserPort());
