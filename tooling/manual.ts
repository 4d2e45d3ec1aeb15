import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import type { Plugin } from 'vite';
import type { ManualPage } from '../src/ui/guides/content-types.ts';
import { apiReference } from './api-reference/pages.ts';
import { apiDeclarations } from './api-types.ts';
import { virtualModule } from './virtual-module.ts';

function readPage(path: string, name = basename(path, '.md')): ManualPage {
  // The only pictures are of the app, which its reader has at hand.
  const markdown = readFileSync(path, 'utf8').replace(/^!\[.*\n/gm, '');
  return { name, path, title: /^# (.*)/.exec(markdown)![1], markdown };
}

/** The README, the pages of docs in the order of its table, the changelog, and the API reference. */
export async function manualPages(): Promise<ManualPage[]> {
  const readme = readPage('README.md', 'start');
  const table = readme.markdown.slice(readme.markdown.indexOf('## Manual'));
  const paths = new Set(table.match(/(?<=\]\()docs\/[\w-]+\.md/g));
  return [
    readme,
    ...[...paths].map((path) => readPage(path)),
    readPage('CHANGELOG.md', 'changelog'),
    readPage('public/samples/README.md', 'samples'),
    ...apiReference(await apiDeclarations()),
  ];
}

export function manual(): Plugin {
  return virtualModule('manual', manualPages);
}
