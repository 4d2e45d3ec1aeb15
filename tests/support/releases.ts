// The data that earlier releases stored. See tests/fixtures/releases/README.md.
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';

const FOLDER = 'tests/fixtures/releases';

export const RELEASES = readdirSync(FOLDER).filter((name) => statSync(join(FOLDER, name)).isDirectory());

export const fixturePath = (release: string, name: string) => join(FOLDER, release, name);

export function readDump(release: string, name: string) {
  return JSON.parse(gunzipSync(readFileSync(fixturePath(release, `${name}.json.gz`))).toString());
}

/** Refuses to replace a dump, since only its release can make it again. */
export function writeDump(release: string, name: string, dump: unknown) {
  writeFileSync(fixturePath(release, `${name}.json.gz`), gzipSync(JSON.stringify(dump), { level: 9 }), { flag: 'wx' });
}

/** Every file under the folder, in base64 by its path. */
export function packFolder(folder: string): Record<string, string> {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort();
  const files = paths.filter((path) => statSync(join(folder, path)).isFile());
  return Object.fromEntries(
    files.map((path) => [path.replaceAll('\\', '/'), readFileSync(join(folder, path), 'base64')]),
  );
}

export function unpackFolder(files: Record<string, string>, folder: string) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content, 'base64');
  }
}

/** The notebook that stored a release's tables, models and collections, or the one that reads them. */
export function notebookOf(release: string, name: 'write' | 'read'): string {
  return ['values', name].map((part) => readFileSync(fixturePath(release, `${part}.md`), 'utf8')).join('\n');
}

/** What those notebooks printed as `<name>JSON</name>`, by name. */
export function printedIn(output: string) {
  return Object.fromEntries(
    [...output.matchAll(/<(\w+)>(\{.*?)<\/\1>/g)].map(([, name, json]) => [name, JSON.parse(json)]),
  );
}

/** The parts that the reading notebook prints, each with what it `found` and what it `expected`. */
export const COMPARISONS = ['tables', 'redundancy', 'collections', 'changes'];
