import { readFile } from 'node:fs/promises';
import { App, expect, test } from './support/app.ts';

const fence = (language, source) => '```' + `${language}\n${source}\n` + '```\n';

async function savedMarkdown(app) {
  const [download] = await Promise.all([app.page.waitForEvent('download'), app.chooseFromMenu('Save as Markdown')]);
  return readFile(await download.path(), 'utf8');
}

test('cells are written, run, moved, retyped, deleted and brought back by keyboard', async ({ app, page }) => {
  const { keyboard } = page;
  await app.openCells('');
  await app.type(1, 'const base = 20');
  await keyboard.press('Shift+Enter');
  await expect(app.cell(2).locator('.monaco-editor:focus-within')).toBeVisible();
  await keyboard.insertText('await Promise.resolve(base + 1)');
  await keyboard.press('Control+Enter');
  await expect(app.output(2)).toHaveText('21');

  await test.step('an edit marks what depends on it', async () => {
    await app.type(1, 'const base = 41');
    await expect(app.cell(2).getByText('Stale')).toBeVisible();
    await app.button('Run stale').click();
    await expect(app.output(2)).toHaveText('42');
    await expect(app.button('Run stale')).toBeHidden();
  });

  await app.cell(2).press('b');
  await expect(app.cell(3).locator('.monaco-editor:focus-within')).toBeVisible();
  await keyboard.insertText('# Answers');
  await keyboard.press('Escape');
  await expect(app.cell(3)).toBeFocused();
  await keyboard.press('m');
  await expect(page.getByRole('heading', { name: 'Answers' })).toBeVisible();
  for (const key of ['Alt+ArrowUp', 'Alt+ArrowUp', 'j', 'd', 'd']) await keyboard.press(key);
  await expect(app.cells).toHaveCount(1);
  await keyboard.press('z');

  const cells = [fence('ts', 'const base = 41'), fence('ts', 'await Promise.resolve(base + 1)')];
  expect(await savedMarkdown(app)).toBe(['# Answers\n', ...cells].join('\n'));
});

test('the editor marks only bad syntax, and completes the API through the variables of other cells', async ({
  app,
  page,
}) => {
  await app.openCells(
    "const n = 1, routes = spark.read.graph('routes.csv')",
    'const n = await routes.vertices.count()',
    '',
    "setTimeout(() => console.log('still running'), 2000);\nawait new Promise(() => {})",
  );
  const hasTypeScript = () => page.workers().some((worker) => worker.url().includes('ts.worker'));
  await test.step('TypeScript leaves the cores to a running cell, until something is typed', async () => {
    await app.cell(4).press('Control+Enter');
    await app.cell(4).press('Enter');
    await app.editorFocused();
    await expect(app.output(4)).toHaveText('still running');
    expect(hasTypeScript()).toBe(false);
  });
  await app.type(3, 'const 1');
  await expect(app.cell(3).locator('.squiggly-error').first()).toBeVisible();
  expect(hasTypeScript()).toBe(true);
  await expect(app.cell(2).locator('.squiggly-error')).toHaveCount(0);
  await app.type(3, 'routes');
  await page.keyboard.type('.pageR');
  await expect(page.locator('.suggest-widget')).toContainText('pageRank');
});

test('pointing at a name explains it, with no click', async ({ app, page }) => {
  await app.openCells('input.toggle()');
  await app.cell(1).locator('.monaco-editor').getByText('toggle').hover();
  await expect(page.getByText('On or off.')).toBeVisible();
});

test('an error names its cell, line and cause, and the notebook goes on working', async ({ app }) => {
  await app.addFile('bad.csv', 'user,item,rating\n1,1,4\n1,2,3\n2,1,great\n');
  await app.page.getByRole('dialog').getByRole('button', { name: 'Close' }).first().click();
  await app.openCells(
    'const kept = 7;\nfunction parse(text) {\n  throw new RangeError(`cannot read ${text}`);\n}',
    "parse('this')",
    "\nawait spark.read.csv('missing.csv').count()",
    "await spark.read.ratings('bad.csv').collect()",
    'kept * (await spark.range(6).count())',
  );
  for (const number of [2, 3, 4, 5]) {
    await app.runCell(number);
    await app.idle();
  }
  await expect(app.output(2)).toHaveText('RangeError in cell 1, line 3cannot read this');
  await expect(app.output(3)).toContainText(/in cell 3, line 2.*missing\.csv/);
  await expect(app.output(4)).toContainText(/bad\.csv, line 4.*great/);
  await expect(app.output(5)).toHaveText('42');
  await expect(app.cell(5).getByRole('group', { name: 'Jobs' })).toBeVisible();
  await expect(app.cell(3).getByRole('group', { name: 'Jobs' })).toBeHidden();
  await app.output(2).getByRole('button').click();
  await expect(app.cell(1).locator('.monaco-editor:focus-within .error-line')).toHaveCount(1);
});

test('no edit is lost to a reload, a second tab, another notebook or a full disk', async ({ app, page, context }) => {
  await app.openMarkdown(`# Draft\n\n${fence('ts', "'first'")}`);
  await app.type(1, "'edited'");
  await app.runAll();
  await page.reload();
  await expect(app.cell(1)).toContainText("'edited'");
  await expect(app.output(1)).toBeHidden();

  const other = new App(await context.newPage());
  await other.visit(page.url());
  await other.type(1, "'second_tab'");
  await other.runAll();
  await other.page.close();
  await app.type(1, "'first_tab'");
  await expect(page.getByText('changed in another tab')).toBeVisible();

  await app.openMarkdown('# Another\n');
  await app.button('Notebooks').click();
  const drafts = page.getByRole('button', { name: /^Draft/ });
  await expect(drafts).toHaveCount(2);
  for (const [position, text] of ['first_tab', 'second_tab'].entries()) {
    await drafts.nth(position).click();
    await expect(app.cell(1)).toContainText(text);
  }

  await page.evaluate(() => {
    IDBObjectStore.prototype.put = () => {
      throw new DOMException('The disk is full.', 'QuotaExceededError');
    };
  });
  await app.type(1, "'unsaved'");
  await expect(page.getByRole('alert').filter({ hasText: 'not being saved' })).toContainText('The disk is full.');
  expect(await savedMarkdown(app)).toContain("'unsaved'");
});
