/** Made by tooling/python/plugin.ts. */
declare module 'virtual:python-names' {
  const names: { snapshot: string; library: string };
  export default names;
}
