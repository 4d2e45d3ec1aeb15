import { browserHost } from '../../engine/core/host/browser-host.ts';
import { fileStore, requireConsent } from '../files/index.ts';
import { threads } from './threads.ts';

/** The page's workers, files and storage. */
export const host = browserHost(threads, fileStore, requireConsent);
