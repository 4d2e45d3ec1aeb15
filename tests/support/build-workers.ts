import { build } from 'vite';

/** Worker threads cannot load TypeScript, so tests run the same bundles that users do. */
export default async function buildWorkers() {
  await build({ configFile: 'vite.node.config.ts' });
}
