import type { Cell } from '../../notebook/cell.ts';
import { writeNotebook } from '../../notebook/format/write.ts';
import type { ManualPage } from './content-types.ts';
import { linkWithinApp, manualLink } from './route.ts';

/** GitHub's anchor for a heading, so that the same links work on GitHub and in the app. */
export function anchorOf(heading: string): string {
  return heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');
}

/** Turns a link between the repository's files into a link within the app, if the manual has the target file. */
export function resolveManualLink(pages: ManualPage[], from: ManualPage, href: string): string | undefined {
  if (!from.path) return linkWithinApp(href);
  const { pathname, hash } = new URL(href, `file:///${from.path}`);
  const target = pages.find(({ path }) => `/${path}` === pathname);
  return target && manualLink(target.name, hash.slice(1));
}

/** A page's examples build on one another, so the notebook for one example includes those above it. */
export function exampleNotebook(page: ManualPage, cells: Cell[], example: Cell): { title: string; markdown: string } {
  const examples = cells.slice(0, cells.indexOf(example) + 1).filter(({ kind }) => kind !== 'markdown');
  const title = `Example: ${page.title}`;
  const note = examples.length > 1 ? ' Your example is the last cell, and may need those above it.' : '';
  const source = `# ${title}\n\nFrom [the manual](${manualLink(page.name)}).${note} Press **Run all**.`;
  const heading: Cell = { id: 'heading', kind: 'markdown', source };
  return { title, markdown: writeNotebook([heading, ...examples.map((cell) => ({ ...cell, written: undefined }))]) };
}
