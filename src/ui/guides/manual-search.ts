import MiniSearch from 'minisearch';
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
}

interface SearchResult extends Omit<Section, 'text'> {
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
      ? { link: manualLink(name, anchorOf(heading)), page: title, heading, text: plainText(rest.join('\n')) }
      : [];
  });
}

/** Returns a function that searches the pages' sections, best match first. Words match as prefixes. */
export function indexManual(pages: ManualPage[]): (query: string) => SearchResult[] {
  const sections = pages.flatMap(sectionsOf).map((section, id) => ({ ...section, id }));
  const index = new MiniSearch<Section>({
    fields: ['page', 'heading', 'text'],
    searchOptions: { prefix: true, combineWith: 'AND', boost: { heading: 3 } },
  });
  index.addAll(sections);
  return (query) =>
    index
      .search(query)
      .slice(0, MAX_RESULTS)
      .map(({ id, terms }) => {
        const { text, ...section } = sections[id];
        const start = text.lastIndexOf(' ', text.toLowerCase().indexOf(terms[0]) - EXCERPT_BEFORE) + 1;
        const end = start + EXCERPT_LENGTH;
        return {
          ...section,
          excerpt: `${start > 0 ? '…' : ''}${text.slice(start, end)}${end < text.length ? '…' : ''}`,
        };
      });
}
