import MiniSearch from 'minisearch';
import { indexApiPaths } from './api-path.ts';
import type { ManualPage } from './content-types.ts';
import { anchorOf } from './manual-text.ts';
import { manualLink } from './route.ts';

const MAX_RESULTS = 30;
const EXCERPT_BEFORE = 40;
const EXCERPT_LENGTH = 180;

interface Section {
  id: number;
  link: string;
  page: string;
  heading: string;
  text: string;
  markdown: string;
}

interface SearchResult extends Omit<Section, 'text' | 'markdown'> {
  excerpt: string;
}

function plainText(markdown: string): string {
  return markdown
    .replace(/\[([^\]]*)\]\([^)]*\)/g, '$1')
    .replace(/^```.*|\*\*|`|---/gm, '')
    .replace(/[\s|]+/g, ' ')
    .trim();
}

function sectionsOf({ name, title, markdown }: ManualPage): Omit<Section, 'id'>[] {
  return markdown.split(/^#+ /m).flatMap((part) => {
    const [first, ...rest] = part.split('\n');
    const heading = plainText(first);
    return heading
      ? {
          link: manualLink(name, anchorOf(heading)),
          page: title,
          heading,
          text: plainText(rest.join('\n')),
          markdown: part,
        }
      : [];
  });
}

/** Returns a function that searches the pages' sections, best match first. Words match as prefixes, and code finds its entry in the reference. */
export function indexManual(pages: ManualPage[]): (query: string) => SearchResult[] {
  const sections = pages.flatMap(sectionsOf).map((section, id) => ({ ...section, id }));
  const index = new MiniSearch<Section>({
    fields: ['page', 'heading', 'text'],
    searchOptions: { prefix: true, combineWith: 'AND', boost: { heading: 3 } },
  });
  index.addAll(sections);
  const findEntries = indexApiPaths(sections);
  return (query) => {
    const entries = findEntries(query);
    const others = index.search(query).filter(({ id }) => !entries.includes(sections[id]));
    return [
      ...entries.map((entry) => resultOf(entry, '')),
      ...others.slice(0, MAX_RESULTS).map(({ id, terms }) => resultOf(sections[id], terms[0])),
    ].slice(0, MAX_RESULTS);
  };
}

function resultOf({ id, link, page, heading, text }: Section, term: string): SearchResult {
  const start = text.lastIndexOf(' ', text.toLowerCase().indexOf(term) - EXCERPT_BEFORE) + 1;
  const end = start + EXCERPT_LENGTH;
  const excerpt = `${start > 0 ? '…' : ''}${text.slice(start, end)}${end < text.length ? '…' : ''}`;
  return { id, link, page, heading, excerpt };
}
