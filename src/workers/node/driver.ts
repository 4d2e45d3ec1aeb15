import '../../api/index.ts';
import '../../spark-export/translator/translate.ts';
import { runDriverThread } from '../../engine/core/cluster/driver-server.ts';
import { acceptNodePort } from '../../engine/core/host/node-threads.ts';

runDriverThread(await acceptNodePort());
