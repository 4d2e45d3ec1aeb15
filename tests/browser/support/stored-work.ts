// What record-release.ts puts into the page. Earlier releases' fixtures hold these, so none may change.
import type { Page } from '@playwright/test';

const fence = (source: string, tag = 'ts') => `\`\`\`${tag}\n${source}\n\`\`\`\n`;

/** Its cell went from `draft` to `rewritten`, was restored to `draft`, and became `final`. */
export const thesis = (word: string) =>
  `# Thèse 東京\n\nProse with $x^2$ 😀.\n\n${fence(`/${word}/`)}\n${fence('SELECT 1', 'sql one')}`;

/** The reader answered the first edition and took the second. The third is waiting. */
export const lesson = (edition: string, answer: string) => `# Lesson\n\n${edition} edition.\n\n${fence(`/${answer}/`)}`;
export const LESSON_ADDRESS = 'course/lesson.md';

/** Two tabs changed it at once, to `theirs` and `mine`. */
export const contested = (word: string) =>
  `# Contested\n\n${fence('await new Promise(() => {})')}\n${fence(`/${word}/`)}`;

export const DISCARDED = `# Discarded\n\n${fence('/gone/')}`;

/** With Windows line endings, which a link keeps. */
export const SHARED =
  `# Shared ✓\n\n${fence("input.slider({ label: 'Größe', value: 3 })")}\n${fence('SELECT 2', 'sql two')}`.replaceAll(
    '\n',
    '\r\n',
  );

export const ADDED_FILES = {
  'Städte.csv': Buffer.from('\uFEFFcity,people\r\nZürich,421878\r\n東京,14000000\r\n'),
  // "source,target\n1,2\n", gzipped.
  'edges.csv.gz': Buffer.from('H4sIAAAAAAAAAyvOLy1KTtUpSSxKTy3hMtQx4gIAnRdhBxIAAAA=', 'base64'),
};

/** As the page names the files of a folder that is dropped on it. */
export const PART_FILES = {
  'parts.csv/part-00000.csv': Buffer.from('n\n1\n2\n'),
  'parts.csv/part-00001.csv': Buffer.from('n\n4\n'),
};

export const WRITTEN_FILE = { name: 'written.csv', text: 'id\n0\n1\n' };

export const FILES_NOTEBOOK = `# Files\n\n${fence(`await spark.range(2).write.csv('written.csv');
const names = ['Städte.csv', 'edges.csv.gz', 'parts.csv'];
JSON.stringify(await Promise.all(names.map((name) => spark.read.csv(name).collect())))`)}`;

export const FILES_OUTPUT =
  '[[{"city":"Zürich","people":421878},{"city":"東京","people":14000000}],[{"source":1,"target":2}],[{"n":1},{"n":2},{"n":4}]]';

/** Puts a text at the lesson's address, on the app's own host. */
export async function publishLesson(page: Page, text: string): Promise<void> {
  await page.route(`**/${LESSON_ADDRESS}*`, (route) => route.fulfill({ contentType: 'text/markdown', body: text }));
}
