import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { cellsIn, startNotebook } from '../support/notebook.ts';
import { watchUserData } from '../support/stored-names.ts';

const pages = [
  'README.md',
  'CHANGELOG.md',
  ...readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const read = (page) => readFileSync(page, 'utf8');
const examplesOf = (page) => cellsIn(read(page));

/** GitHub's names for a page's headings. */
function anchorsOf(page) {
  const headings = [...read(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) => heading);
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

describe('the manual', () => {
  const withExamples = [...pages, 'src/ui/workspace/welcome.md', 'public/lessons/python/welcome.md'].filter(
    (page) => examplesOf(page).length > 0,
  );

  test.each(withExamples)("the examples of %s run in order, and leave a user's data alone", async (page) => {
    const notebook = startNotebook();
    onTestFinished(() => notebook.stop());
    const touched = await watchUserData(notebook);
    const results = await notebook.run(...examplesOf(page));
    expect(results.filter(({ status }) => status !== 'done').map(({ text }) => text)).toEqual([]);
    expect(touched()).toEqual([]);
  });

  test("an example that could change a user's data is noticed", async () => {
    const notebook = startNotebook();
    onTestFinished(() => notebook.stop());
    const touched = await watchUserData(notebook);
    await notebook.run(
      "await spark.range(1).write.saveAsTable('saved')",
      "await spark.storage.drop('absent', { ifExists: true })",
      "await spark.db.collection('films').drop()",
      "await spark.range(1).write.csv('out.csv')",
    );
    expect(new Set(touched())).toEqual(new Set(['saved', 'absent', 'films', 'out.csv']));
  });

  test.each(pages)('the links of %s lead somewhere', (page) => {
    const prose = read(page).replace(/```[^]*?```|`[^`\n]*`/g, '');
    const broken = [...prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].filter(([, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
    });
    expect(broken.map(([link]) => link)).toEqual([]);
  });
});
