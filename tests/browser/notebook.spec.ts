import { expectAccessible } from './support/accessibility.ts';
import { expect, test } from './support/app.ts';

const fence = (language, source) => '```' + `${language}\n${source}\n` + '```\n';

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
  expect(await app.savedMarkdown()).toBe(['# Answers\n', ...cells].join('\n'));

  await test.step('cells are split, merged, cut and pasted, and each step can be undone', async () => {
    await app.type(1, 'const base = 1\nconst more = 2');
    for (const key of ['Home', 'Control+Shift+Minus']) await keyboard.press(key);
    await expect(app.cell(2).locator('.monaco-editor:focus-within')).toContainText('const more');
    await expect(app.cell(1)).not.toContainText('more');
    await keyboard.press('ArrowUp');
    await expect(app.cell(1).locator('.monaco-editor:focus-within')).toBeVisible();
    for (const key of ['Escape', 'x', 'v']) await keyboard.press(key);
    await expect(app.cell(2)).toContainText('const base');
    for (const key of ['z', 'z', 'z', 'Shift+Z']) await keyboard.press(key);
    await expect(app.cells).toHaveText([/base\s=\s1/, /more/, /Promise/]);
    await app.cell(1).press('Shift+M');
    await expect(app.cells).toHaveText([/base.*more/, /Promise/]);
  });

  await test.step('the outline follows the runs, and a deleted cell takes its names with it', async () => {
    await app.button('Outline').click();
    const outline = page.getByRole('complementary', { name: 'Outline' });
    await app.cell(2).press('r');
    await keyboard.press('a');
    await expect(outline.getByRole('button', { name: /^Done 1/ })).toBeVisible();
    await outline.getByRole('button', { name: /^Stale 2/ }).press('Enter');
    await expect(app.cell(2)).toBeFocused();
    for (const key of ['r', 'b']) await keyboard.press(key);
    await expect(app.output(2)).toHaveText('2');
    for (const key of ['k', 'd', 'd', 'r', 's']) await keyboard.press(key);
    await expect(app.output(1)).toContainText('base is not defined');
    await expect(outline.getByRole('button', { name: /^Failed 1/ })).toBeVisible();
  });

  await test.step('prose has maths', async () => {
    await page.getByRole('region', { name: 'Text' }).press('Enter');
    await app.editorFocused();
    await keyboard.press('Control+End');
    await keyboard.insertText('\n\nEach gets $\\frac{1}{n}$.');
    await keyboard.press('Escape');
    await expect(page.locator('.prose mfrac')).toBeVisible();
    await expectAccessible(page);
  });
});

test('the editor checks, completes and explains the API and the variables of other cells', async ({ app, page }) => {
  await app.openCells(
    "const n = 1, routes = spark.read.graph('routes.csv')",
    'const n = await routes.vertices.count()',
    '',
    "setTimeout(() => console.log('still running'), 2000);\nawait new Promise(() => {})",
  );
  const hasTypeScript = () => page.workers().some((worker) => worker.url().includes('types-worker'));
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

  await test.step('a type error follows the nearest definition above, and does not block a run', async () => {
    await app.button('Stop').click();
    await app.type(3, "n.length ?? 'ran'");
    await expect(app.cell(3).locator('.squiggly-error')).toHaveCount(1);
    await page.keyboard.press('F8');
    await expect(app.cell(3)).toContainText("Property 'length' does not exist on type 'number'");
    await app.type(2, 'const n = 2');
    await app.runCell(3);
    await expect(app.output(3)).toContainText('ran');
    await app.type(2, "const n = 'two'; spark.range(1).createOrReplaceTempView('numbers')");
    await expect(app.cell(3).locator('.squiggly-error')).toHaveCount(0);
  });

  await test.step('SQL completes functions and views', async () => {
    await app.cell(4).press('q');
    await app.type(4, 'SELECT ');
    await page.keyboard.type('stddev_p');
    await expect(app.cell(4).locator('.suggest-widget')).toContainText('stddev_pop(column)');
    await page.keyboard.press('Tab');
    await page.keyboard.insertText('(id) FROM ');
    await page.keyboard.type('nu');
    await expect(app.cell(4).locator('.suggest-widget').getByRole('option')).toHaveText([/^numbers/]);
  });
});

test('pointing at a name explains it, with no click', async ({ app, page }) => {
  await app.openCells('input.toggle()');
  const name = app.cell(1).locator('.monaco-editor').getByText('toggle').first();
  // A hand keeps moving a little. An editor that has only just appeared can miss a single move.
  let moves = 0;
  await expect(async () => {
    await name.hover({ position: { x: 20 + (moves++ % 2), y: 8 } });
    await expect(page.getByText('On or off.')).toBeVisible({ timeout: 3000 });
  }).toPass({ timeout: 30_000 });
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
