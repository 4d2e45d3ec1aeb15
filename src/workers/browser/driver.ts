import '../../api/index.ts';
import '../../spark-export/translator/translate.ts';
import { runDriverThread } from '../../engine/core/cluster/driver-server.ts';
import { acceptBrowserPort } from '../../engine/core/host/browser-threads.ts';

runDriverThread(await acceptBrowserPort());
