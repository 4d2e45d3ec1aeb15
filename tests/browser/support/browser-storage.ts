// Copies all that an origin has stored, out of a browser and into another. It knows none of the app's names.
import type { Page } from '@playwright/test';

/** A page of the app's origin that runs none of the app. */
export function visitOrigin(page: Page, appUrl: string): Promise<unknown> {
  return page.goto(`${appUrl}worker-frame.html`);
}

/** localStorage, the private file system, and every IndexedDB database with its schema, as JSON. */
export function dumpStorage(page: Page) {
  return page.evaluate(async () => {
    const done = (request) =>
      new Promise((resolve, reject) => {
        request.onsuccess = () => resolve(request.result);
        request.onerror = () => reject(request.error);
      });
    const base64 = async (blob) =>
      btoa(Array.from(new Uint8Array(await blob.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(''));

    async function encode(value) {
      if (value === undefined) return { is: 'undefined' };
      if (value === null || ['string', 'boolean'].includes(typeof value) || Number.isFinite(value)) return value;
      const is = value.constructor.name;
      if (is === 'Array') return Promise.all(value.map(encode));
      if (is === 'Object') return { is, entries: await encode(Object.entries(value)) };
      if (is === 'Uint8Array') return { is, bytes: await base64(new Blob([value])) };
      if (is !== 'Blob' && is !== 'File') throw new Error(`A stored ${is} cannot be dumped yet.`);
      return { is, bytes: await base64(value), name: value.name, type: value.type, lastModified: value.lastModified };
    }

    async function dumpStore(database, name) {
      const store = database.transaction(name).objectStore(name);
      if (store.indexNames.length > 0 || store.autoIncrement)
        throw new Error(`The schema of ${name} cannot be dumped yet.`);
      const [keys, values] = await Promise.all([done(store.getAllKeys()), done(store.getAll())]);
      return { name, keyPath: store.keyPath, keys: await encode(keys), values: await encode(values) };
    }

    async function dumpDatabase({ name, version }) {
      const database = await done(indexedDB.open(name));
      const stores = await Promise.all([...database.objectStoreNames].map((store) => dumpStore(database, store)));
      database.close();
      return { name, version, stores };
    }

    async function dumpFolder(folder) {
      const entries = {};
      for await (const [name, handle] of folder) {
        entries[name] = handle.kind === 'file' ? await base64(await handle.getFile()) : await dumpFolder(handle);
      }
      return entries;
    }

    return {
      local: Object.entries(localStorage),
      databases: await Promise.all((await indexedDB.databases()).map(dumpDatabase)),
      files: await dumpFolder(await navigator.storage.getDirectory()),
    };
  });
}

/** The reverse of `dumpStorage`, for an origin that has stored nothing yet. */
export function loadStorage(page: Page, dump: unknown): Promise<void> {
  return page.evaluate(async (json) => {
    const { local, databases, files } = JSON.parse(json);
    const bytesOf = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));

    function decode(value) {
      if (Array.isArray(value)) return value.map(decode);
      if (value === null || typeof value !== 'object') return value;
      const { is, entries, bytes, name, ...options } = value;
      if (is === 'undefined') return undefined;
      if (is === 'Object') return Object.fromEntries(decode(entries));
      if (is === 'Uint8Array') return bytesOf(bytes);
      return is === 'File' ? new File([bytesOf(bytes)], name, options) : new Blob([bytesOf(bytes)], options);
    }

    function loadDatabase({ name, version, stores }) {
      const request = indexedDB.open(name, version);
      request.onupgradeneeded = () => {
        for (const { name, keyPath, keys, values } of stores) {
          const store = request.result.createObjectStore(name, { keyPath });
          decode(values).forEach((value, i) => store.add(value, keyPath === null ? decode(keys[i]) : undefined));
        }
      };
      return new Promise((resolve, reject) => {
        request.onsuccess = () => resolve(request.result.close());
        request.onerror = () => reject(request.error);
      });
    }

    async function loadEntry(folder, name, content) {
      if (typeof content !== 'string')
        return loadFolder(await folder.getDirectoryHandle(name, { create: true }), content);
      const file = await (await folder.getFileHandle(name, { create: true })).createWritable();
      await file.write(bytesOf(content));
      await file.close();
    }

    const loadFolder = (folder, entries) =>
      Promise.all(Object.entries(entries).map(([name, content]) => loadEntry(folder, name, content)));

    for (const [key, value] of local) localStorage.setItem(key, value);
    await Promise.all([...databases.map(loadDatabase), loadFolder(await navigator.storage.getDirectory(), files)]);
  }, JSON.stringify(dump));
}
