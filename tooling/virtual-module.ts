import type { Plugin } from 'vite';

/** Makes `virtual:NAME` a module whose default export is the data that `make` gives at build time. */
export function virtualModule(name: string, make: () => unknown): Plugin {
  const id = `virtual:${name}`;
  return {
    name,
    resolveId: (wanted) => (wanted === id ? `\0${id}` : undefined),
    load: async (wanted) => (wanted === `\0${id}` ? `export default ${JSON.stringify(await make())};` : undefined),
  };
}
