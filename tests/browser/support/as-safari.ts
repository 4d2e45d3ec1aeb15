// Each function runs first in the page and in every worker, so it may use nothing from outside itself.

/** Takes from Chromium what Safari 17.5 lacks, and restricts its private file system as WebKit's source does. */
export function restrictToSafari(): void {
  const remove = (holder, names) => names.split(' ').forEach((name) => holder && delete holder[name]);
  remove(Iterator.prototype, 'drop every filter find flatMap forEach map reduce some take toArray');
  remove(globalThis, 'Iterator Float16Array Temporal requestIdleCallback cancelIdleCallback scheduler EditContext');
  remove(Object.getPrototypeOf(navigator), 'deviceMemory');
  remove(Promise, 'try');
  remove(RegExp, 'escape');
  remove(URL, 'parse');
  remove(Uint8Array, 'fromBase64 fromHex');
  remove(Uint8Array.prototype, 'toBase64 toHex');
  remove(Blob.prototype, 'bytes');
  remove(Response.prototype, 'bytes');
  for (const key of ['values', Symbol.asyncIterator]) delete ReadableStream.prototype[key];

  remove(FileSystemHandle.prototype, 'remove');
  remove(FileSystemFileHandle.prototype, 'createWritable');
  const { move } = FileSystemFileHandle.prototype;
  FileSystemFileHandle.prototype.move = async function (folder, name) {
    if (!(folder instanceof FileSystemDirectoryHandle) || name === undefined)
      throw new TypeError('Not enough arguments');
    if (await folder.getFileHandle(name).catch(() => false)) throw new DOMException('It exists', 'UnknownError');
    return move.call(this, folder, name);
  };

  const holdsHandle = (value, seen = new Set()) => {
    if (value instanceof FileSystemHandle) return true;
    if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value) || seen.has(value)) return false;
    seen.add(value);
    return (value instanceof Map ? [...value] : Object.values(value)).some((inner) => holdsHandle(inner, seen));
  };
  for (const { prototype } of [MessagePort, Worker]) {
    const postMessage = Reflect.get(prototype, 'postMessage');
    prototype.postMessage = function (message, ...rest) {
      if (holdsHandle(message)) throw new DOMException('The object can not be cloned.', 'DataCloneError');
      postMessage.call(this, message, ...rest);
    };
  }
}

/** Refuses a WebAssembly memory that could grow past this many MiB, as an iPad does at some size. */
export function limitAddressSpace(mebibytes: number): void {
  WebAssembly.Memory = new Proxy(WebAssembly.Memory, {
    construct(Memory, [limits]) {
      if (limits.maximum > mebibytes * 16) throw new RangeError('Out of memory');
      return new Memory(limits);
    },
  });
}
