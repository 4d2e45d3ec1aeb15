/** The address of `public/worker.js` as it starts one module. `app` is any address in the app's own folder. */
export function loaderUrl(module: string, app: string): string {
  return new URL(`worker.js?${encodeURIComponent(new URL(module, app).href)}`, app).href;
}

/** What `public/worker.js` does, for a worker that must inherit its maker's policy, as one made from a blob does. */
export function loaderBlobUrl(module: string, realm: typeof globalThis = globalThis): string {
  const source = `import(${JSON.stringify(module)}).catch(reportError);`;
  return realm.URL.createObjectURL(new realm.Blob([source], { type: 'text/javascript' }));
}
