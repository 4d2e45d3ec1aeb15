/**
 * Storage, where the user's files, notebooks and the offline copy of the app are kept; whatever starts or talks to
 * another realm, which would have that storage; and locks, by which a cell could block other tabs.
 */
const FORBIDDEN_GLOBALS = [
  'caches',
  'indexedDB',
  'cookieStore',
  'webkitRequestFileSystem',
  'webkitRequestFileSystemSync',
  'webkitResolveLocalFileSystemURL',
  'webkitResolveLocalFileSystemSyncURL',
  'Worker',
  'SharedWorker',
  'BroadcastChannel',
  'Notification',
];

const FORBIDDEN_ON_NAVIGATOR = ['storage', 'storageBuckets', 'serviceWorker', 'locks'];

/** These leave the origin, and some browsers' content security policy does not govern them. */
const UNGOVERNED_CONNECTIONS = ['RTCPeerConnection', 'WebTransport'];

/** Permanently removes these globals from a browser worker. Call it before any code of a cell can run there. */
export function lockDown(): void {
  // An instance could lead back to its constructor, and local mode creates workers on this thread.
  if (typeof Worker !== 'undefined') remove(Worker.prototype, ['constructor']);
  remove(navigator, FORBIDDEN_ON_NAVIGATOR);
  remove(globalThis, [...FORBIDDEN_GLOBALS, ...UNGOVERNED_CONNECTIONS]);
}

/** Deletes along the prototype chain: most are getters there, which a cell could still call if only shadowed. */
function remove(object: object, names: string[]): void {
  for (let holder = object; holder !== Object.prototype; holder = Object.getPrototypeOf(holder)) {
    for (const name of names) {
      if (!Reflect.deleteProperty(holder, name)) throw new Error(`${name} cannot be taken out of a cell's reach`);
    }
  }
}
