import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Plugin } from 'vite';

const PACKAGE_FOLDER = /^[^\0].*\/node_modules\/(?:@[^/]+\/)?[^/.][^/]*/;
const LEGAL_FILE = /^(?:licen[cs]e|copying|notice|thirdpartynotices)/i;

function describePackage(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && LEGAL_FILE.test(entry.name))
    .map((entry) => readFileSync(join(folder, entry.name), 'utf8').trim());
  return [`== ${name} ${version} (${license}) ==`, ...texts].join('\n\n');
}

/**
 * `write` adds licenses.txt to a build, with the licence of every package bundled in it. Vite's own option misses the
 * packages that only workers use, since each worker is a build of its own: give those builds `collect`.
 */
export function bundledLicenses(): { collect: () => Plugin; write: Plugin } {
  const folders = new Set<string>();
  const collect = (): Plugin => ({
    name: 'bundled-licenses',
    apply: 'build',
    buildEnd() {
      for (const id of this.getModuleIds()) {
        const folder = PACKAGE_FOLDER.exec(id.replaceAll('\\', '/'))?.[0];
        if (folder) folders.add(folder);
      }
    },
  });
  const write: Plugin = {
    ...collect(),
    generateBundle() {
      const sections = [...folders].map(describePackage).sort();
      const source = `${['Kindling includes code from these packages.', ...sections].join('\n\n')}\n`;
      this.emitFile({ type: 'asset', fileName: 'licenses.txt', source });
    },
  };
  return { collect, write };
}
