import { acceptBrowserPort } from '../../engine/core/host/browser-threads.ts';
import { serve } from '../../engine/core/host/rpc.ts';
import { keepNodesFolder, writeInWorker, type FileWriter } from '../../io/tables/nodes/private-folder.ts';

// Writes the catalog's files for the page. Before version 26, Safari lets only a worker write a private file.

await keepNodesFolder();
serve<FileWriter>(await acceptBrowserPort(), { write: writeInWorker });
