// The build makes its snapshot through this file too, so that both interpreters have the same settings.

import type { Lockfile, PyodideAPI, PyodideConfig } from 'pyodide';

type CreateModule = NonNullable<PyodideConfig['createPyodideModule']>;
type Settings = Parameters<CreateModule>[0];

/** Emscripten makes its settings object the module. */
type Module = Settings & { HEAPU8: Uint8Array; instantiateWasm: NonNullable<Settings['instantiateWasm']> };

/** `_kindling/packages.py` finds packages, so Pyodide is told of none. It refuses a version that is not its own. */
const NO_PACKAGES = { info: { abi_version: '2026_0' }, packages: {} } as Lockfile;

/** Where `tm_isdst` and `tm_gmtoff` lie in C's `struct tm`. */
const ZONE_FIELDS = { start: 32, end: 40 };

let maxMemoryBytes = Infinity;

/** Beyond this size of its memory, this thread's Python raises `MemoryError`. */
export function limitMemory(bytes: number): void {
  maxMemoryBytes = bytes;
}

/** Starts Pyodide from its two scripts. */
export async function boot(
  { loadPyodide }: typeof import('pyodide'),
  { default: createModule }: { default: CreateModule },
  options: PyodideConfig,
): Promise<PyodideAPI> {
  const { warn } = console;
  try {
    return await new Promise((resolve, reject) => {
      // When its WebAssembly cannot be loaded or given memory, Pyodide only logs the error, and then waits for ever.
      console.warn = (logged: unknown) => logged instanceof Error && reject(logged);
      loadPyodide({
        ...options,
        // Every interpreter must hash text alike, since hashes decide partitions and the order of sets.
        env: { PYTHONHASHSEED: '0' },
        _sysExecutable: '/bin/python',
        lockFileContents: NO_PACKAGES,
        createPyodideModule: (settings) => createModule(withMemoryLimit(withLocalTimeInUtc(settings as Module))),
      }).then(resolve, reject);
    });
  } finally {
    console.warn = warn;
  }
}

function withMemoryLimit(module: Module): Module {
  const { instantiateWasm } = module;
  module.instantiateWasm = (imports, receive) => {
    const { emscripten_resize_heap: resize } = imports.env;
    imports.env.emscripten_resize_heap = (bytes: number): boolean => bytes >>> 0 <= maxMemoryBytes && resize(bytes);
    return instantiateWasm(imports, receive);
  };
  return module;
}

/** Emscripten's C library takes local time from the device, and a result must be the same on every device. */
function withLocalTimeInUtc(module: Module): Module {
  const { instantiateWasm } = module;
  const write = (address: number, bytes: ArrayLike<number>): void => module.HEAPU8.set(bytes, address >>> 0);
  const clearZone = (tm: number): void =>
    write(tm + ZONE_FIELDS.start, new Uint8Array(ZONE_FIELDS.end - ZONE_FIELDS.start));
  module.instantiateWasm = (imports, receive) => {
    const { _gmtime_js: gmtime, _timegm_js: timegm } = imports.env;
    Object.assign(imports.env, {
      _localtime_js(time: bigint, tm: number): void {
        gmtime(time, tm);
        clearZone(tm);
      },
      _mktime_js(tm: number): bigint {
        clearZone(tm);
        return timegm(tm);
      },
      _tzset_js(offset: number, hasSummerTime: number, ...names: number[]): void {
        for (const word of [offset, hasSummerTime]) write(word, new Uint8Array(4));
        for (const name of names) write(name, new TextEncoder().encode('UTC\0'));
      },
    });
    return instantiateWasm(imports, receive);
  };
  return module;
}
