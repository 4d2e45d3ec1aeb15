import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { headingsOf, renderMarkdown } from '../../src/notebook/prose/markdown.ts';
import { indexManual } from '../../src/ui/guides/manual-search.ts';
import { anchorOf, resolveManualLink } from '../../src/ui/guides/manual-text.ts';
import { manualLink } from '../../src/ui/guides/route.ts';
import { findSubjects } from '../../tooling/api-reference/subjects.ts';
import { apiDeclarations } from '../../tooling/api-types.ts';
import { manualPages } from '../../tooling/manual.ts';

const pages = await manualPages();

describe('the manual in the app', () => {
  test("has every page of docs, since the README's table lists them all", () => {
    const files = readdirSync('docs').filter((name) => name.endsWith('.md'));
    expect(pages.map(({ path }) => path)).toEqual(expect.arrayContaining(files.map((name) => `docs/${name}`)));
  });

  test('has a heading for every link', () => {
    const places = new Set(
      pages.flatMap(({ name, markdown }) => [
        manualLink(name),
        ...headingsOf(markdown).map(({ text }) => manualLink(name, anchorOf(text))),
      ]),
    );
    const broken = new Set();
    for (const page of pages) {
      const resolveLink = (href: string) => {
        if (!places.has(resolveManualLink(pages, page, href))) broken.add(href);
        return undefined;
      };
      renderMarkdown(page.markdown, { resolveLink });
    }
    expect([...broken]).toEqual(['LICENSE']);
  });

  test.each([
    ['reduceByKey', '#manual=api-rdd/rddreducebykey'],
    ['F.split', '#manual=api-functions/fsplit'],
    ['resetProb', '#manual=api-graph/pagerankoptions'],
    ['sample dial', '#manual=sampling/the-sample-dial'],
  ])('finds %s', (query, link) => {
    expect(indexManual(pages)(query).slice(0, 3)).toContainEqual(expect.objectContaining({ link }));
  });

  test('names no source file in a signature', () => {
    expect(pages.filter(({ markdown }) => markdown.includes('import("')).map(({ name }) => name)).toEqual([]);
  });

  test('explains every method that a cell can call', async () => {
    const unexplained = findSubjects(await apiDeclarations())
      .filter(({ kind }) => kind === 'object')
      .flatMap(({ name, members }) =>
        members
          .filter((member) => !member.documentation && member.signatures[0].includes('('))
          .map((member) => `${name}.${member.name}`),
      );
    expect(unexplained).toEqual([]);
  });
});
