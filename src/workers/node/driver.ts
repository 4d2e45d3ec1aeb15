import '../../api/index.ts';
import '../../spark-export/translate.ts';
import { runDriverThread } from '../../engine/cluster/driver-server.ts';
import { acceptNodePort } from '../../engine/host/node-threads.ts';

runDriverThread(await acceptNodePort());
