import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const PACKAGE_FOLDER = /^[^\0].*\/node_modules\/(?:@[^/]+\/)?[^/.][^/]*/;
const LICENSE_FILE = /^(?:(?:mit-|un)?licen[cs]e|copying)/i;
const NOTICE_FILE = /^(?:notice|third-?party)/i;

/** Licences of packages that are published without theirs, as `NAME.txt`. See the README there. */
const SUPPLIED_TEXTS = fileURLToPath(new URL('texts/', import.meta.url));

/** Vite's file goes on with the licences of what Vite itself runs on, none of which enters a bundle. */
const VITE_DEPENDENCIES = /^# Licenses of bundled dependencies[^]*/m;

/** The folder of the installed package that holds this file, if one does. */
export function packageFolderOf(path: string): string | undefined {
  return PACKAGE_FOLDER.exec(path.replaceAll('\\', '/'))?.[0];
}

function readFiles(folder: string, pattern: RegExp): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && pattern.test(entry.name))
    .map((entry) => readFileSync(join(folder, entry.name), 'utf8').trim())
    .filter(Boolean);
}

/** A heading, the licence and any notices of each package. Throws if a package has no licence text. */
export function licensesOf(folders: Iterable<string>): string {
  const sections = new Set<string>();
  const missing: string[] = [];
  for (const folder of folders) {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const texts = readFiles(folder, LICENSE_FILE);
    const supplied = join(SUPPLIED_TEXTS, `${name}.txt`);
    if (texts.length === 0 && existsSync(supplied)) texts.push(readFileSync(supplied, 'utf8'));
    if (texts.length === 0) missing.push(`${name} ${version}`);
    const heading = `== ${name} ${version}${typeof license === 'string' ? ` (${license})` : ''} ==`;
    const section = [heading, ...texts.map((text) => text.trim()), ...readFiles(folder, NOTICE_FILE)].join('\n\n');
    sections.add(name === 'vite' ? section.replace(VITE_DEPENDENCIES, '').trim() : section);
  }
  if (missing.length > 0) {
    throw new Error(
      `These bundled packages have no licence text: ${missing.join(', ')}. ` +
        "Save each one's licence as tooling/licenses/texts/NAME.txt.",
    );
  }
  return `${['Kindling includes code and fonts from these packages.', ...[...sections].sort()].join('\n\n')}\n`;
}
