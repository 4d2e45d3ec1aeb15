import { runDriverThread } from '../../engine/core/cluster/driver-server.ts';
import { acceptNodePort } from '../../engine/core/host/node-threads.ts';
import '../operators.ts';

runDriverThread(await acceptNodePort());
