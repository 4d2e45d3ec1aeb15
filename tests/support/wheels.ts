import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Uint8ArrayReader, Uint8ArrayWriter, ZipWriter } from '@zip.js/zip.js';
import { LIBANSWER, NATIVE_MODULE } from './side-modules.ts';

type Files = Record<string, string | Uint8Array>;

async function zipOf(files: Files) {
  const writer = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false, level: 0 });
  for (const [path, content] of Object.entries(files))
    await writer.add(path, new Uint8ArrayReader(new Uint8Array(Buffer.from(content))));
  return Buffer.from(await writer.close());
}

/** A zone file in which the time is always five hours ahead of UTC. */
const FIVE_HOURS_AHEAD = Buffer.concat([
  Buffer.from('TZif'),
  Buffer.alloc(32),
  Buffer.from(`0000000100000004${(5 * 3600).toString(16).padStart(8, '0')}0000`, 'hex'),
  Buffer.from('+05\0'),
]);

const PACKAGES: Record<string, { depends?: string[]; files: Files }> = {
  // Like pandas: it has a dependency, native code, a package that it only probes for, and more bytes than one reply holds.
  abacus: {
    depends: ['Small_Beads', 'libanswer'],
    files: {
      'abacus/__init__.py': `import beads
from abacus.native import native as ANSWER
try:
    import optional
except ImportError:
    optional = None
class Sum:
    def __init__(self, value): self.value = value * beads.PER_ROD
def plot():
    import easel
    return easel.NAME`,
      'abacus/native.cpython-314-wasm32-emscripten.so': NATIVE_MODULE,
      'abacus/table.txt': '0123456789'.repeat(250_000),
    },
  },
  'small-beads': { files: { 'beads.py': 'PER_ROD = 10' } },
  libanswer: { files: { 'libanswer.so': LIBANSWER } },
  tzdata: {
    files: { 'tzdata/__init__.py': '', 'tzdata/zoneinfo/__init__.py': '', 'tzdata/zoneinfo/Five': FIVE_HOURS_AHEAD },
  },
  ...Object.fromEntries(
    ['optional', 'easel', 'intask', 'remote', 'forged'].map((name) => [
      name,
      { files: { [`${name}.py`]: `NAME = "${name}"` } },
    ]),
  ),
};

/**
 * A small distribution in the form of Pyodide's, on a loopback server. Its lock file gives whole addresses, so no test
 * that uses it can reach the real site. The server's copy of `forged` is not the one that the lock file lists.
 */
export async function serveWheels() {
  const wheels = new Map<string, Buffer>();
  const requests: string[] = [];
  const server = createServer(({ url = '' }, response) => {
    requests.push(url.slice(1));
    const content = url.includes('forged') ? wheels.get(fileOf('remote')) : wheels.get(url.slice(1));
    response.writeHead(content ? 200 : 404, { 'Access-Control-Allow-Origin': '*' }).end(content);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  const packages: Record<string, object> = {};
  for (const [name, { depends = [], files }] of Object.entries(PACKAGES)) {
    const isLibrary = name.startsWith('lib');
    const metadata = { [`${name.replace('-', '_')}-1.0.dist-info/METADATA`]: `Name: ${name}\nVersion: 1.0\n` };
    const content = await zipOf(isLibrary ? files : { ...files, ...metadata });
    wheels.set(fileOf(name), content);
    packages[name] = {
      name,
      depends,
      file_name: `${origin}/${fileOf(name)}`,
      imports: isLibrary ? [] : [Object.keys(files)[0].split(/[/.]/)[0]],
      sha256: createHash('sha256').update(content).digest('hex'),
    };
  }
  function close() {
    server.closeAllConnections();
    server.close();
  }
  return { origin, lock: { packages }, wheels, requests, close };
}

export function fileOf(name: string) {
  return name.startsWith('lib') ? `${name}-1.0.zip` : `${name.replace('-', '_')}-1.0-py3-none-any.whl`;
}
