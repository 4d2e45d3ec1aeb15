import { fileURLToPath } from 'node:url';

// Relative to the bundle in dist/node, not to this source file.
export const WORKERS_FOLDER = new URL('./', import.meta.url);
export const APP_FOLDER = fileURLToPath(new URL('../app', import.meta.url));
export const SAMPLES_FOLDER = fileURLToPath(new URL('../app/samples', import.meta.url));
