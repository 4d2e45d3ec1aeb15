import '../operators.ts';
import { runExecutorThread } from '../../engine/core/executor/executor.ts';
import { readBrowserFile } from '../../engine/core/host/browser-files.ts';
import { acceptBrowserPort } from '../../engine/core/host/browser-threads.ts';
import { prepareForCells } from './prepare-for-cells.ts';

await prepareForCells();
runExecutorThread(await acceptBrowserPort(), readBrowserFile);
