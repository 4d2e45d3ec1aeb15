import { expectAccessible } from './support/accessibility.ts';
import { App, expect, test } from './support/app.ts';
import { listen } from './support/static-server.ts';

const fence = (source) => '```ts\n' + source + '\n```\n';

async function previewsInHistory(app) {
  await app.chooseFromMenu('History');
  const dialog = app.page.getByRole('dialog', { name: 'History' });
  await dialog.getByLabel('Whole text').check();
  const previews = [];
  for (const version of await dialog.getByRole('radio').all()) {
    await version.check();
    previews.push(await dialog.getByRole('group', { name: 'Preview' }).innerText());
  }
  return previews;
}

test('no edit is lost to a reload, a restore, a deletion, a link or a full disk', async ({ app, page }) => {
  await app.openMarkdown(`# Draft\n\n${fence('/first/')}`);
  await app.type(1, '/edited/');
  await app.runAll();
  await page.reload();
  await expect(app.cell(1)).toContainText('/edited/');
  await expect(app.output(1)).toBeHidden();

  await test.step('an earlier version is restored, and that can be undone', async () => {
    await app.chooseFromMenu('History');
    await expect(page.getByRole('dialog').getByRole('insertion')).toHaveText('+ /first/');
    await expectAccessible(page);
    await app.button('Restore').click();
    await expect(app.cell(1)).toContainText('/first/');
    await app.button('Undo').click();
    await expect(app.cell(1)).toContainText('/edited/');
  });

  await test.step('a link opens beside the notebook that it was made from, and does not run', async () => {
    await app.chooseFromMenu('Share a link');
    const link = await page.getByLabel('Link to a copy').inputValue();
    await page.keyboard.press('Escape');
    await app.button('Rename Draft').click();
    await page.getByRole('dialog').getByRole('textbox').fill('Thesis');
    await page.keyboard.press('Enter');
    await expect(page.getByRole('heading', { name: 'Thesis' })).toBeVisible();
    await page.goto(link.slice(0, -5));
    await expect(page.getByRole('alert').filter({ hasText: 'cut short' })).toBeVisible();
    await page.goto(link);
    await expect(page.getByRole('heading', { name: 'Draft' })).toBeVisible();
    await expect(app.cell(1)).toHaveAttribute('data-status', 'idle');
    await expect(page).toHaveURL(/#notebook=/);
  });

  await test.step('notebooks are duplicated, deleted and brought back, by keyboard', async () => {
    await app.button('Notebooks').click();
    const saved = page.getByRole('list', { name: 'Saved in this browser' }).getByRole('listitem');
    const choose = async (title, ...keys) => {
      await app.button(`Actions for ${title}`).press('Enter');
      await expect(page.getByRole('menuitem').first()).toBeFocused();
      for (const key of [...keys, 'Enter']) await page.keyboard.press(key);
    };
    await choose('Thesis', 'ArrowDown');
    await expect(saved).toHaveText([/^Thesis \(copy\)/, /^Draft/, /^Thesis/]);
    await choose('Thesis', 'End');
    await expect(saved).toHaveCount(2);
    await page.getByText('Deleted (1)').press('Enter');
    await choose('Thesis');
    await expect(saved).toHaveCount(3);
    await expect(page).toHaveTitle('Thesis · Kindling');
  });

  await test.step('a failed save is announced until one succeeds', async () => {
    await page.evaluate(() => {
      const put = Reflect.get(IDBObjectStore.prototype, 'put');
      IDBObjectStore.prototype.put = function (...args) {
        if (globalThis.hasRoom) return put.apply(this, args);
        throw new DOMException('The disk is full.', 'QuotaExceededError');
      };
    });
    await app.type(1, '/unsaved/');
    const warning = page.getByRole('alert').filter({ hasText: 'not being saved' });
    await expect(warning).toContainText('The disk is full.');
    expect(await app.savedMarkdown()).toContain('/unsaved/');
    await page.evaluate(() => (globalThis.hasRoom = true));
    await app.button('Try again').click();
    await expect(warning).toBeHidden();
  });
});

test('a lesson is edited in two tabs and then republished, and every version can be recovered', async ({
  app,
  page,
  context,
  server,
}) => {
  const lesson = (intro) =>
    `# Lesson\n\n${intro}\n\n${fence("await spark.read.csv('data/marks.csv').count()")}\n${fence('/your_answer/')}`;
  const files = { '/course/lesson.md': lesson('First edition.'), '/course/data/marks.csv': 'mark\n1\n2\n3\n' };
  const requests = [];
  const host = await listen(({ url }, response) => {
    requests.push(url);
    response.writeHead(url in files ? 200 : 404, {
      'Access-Control-Allow-Origin': '*',
      'Cache-Control': 'max-age=600',
    });
    response.end(files[url]);
  });
  const link = `${server.url}#open=${host.url}course/lesson.md`;

  await page.goto(link);
  await expect(app.button('Allow')).toBeVisible();
  expect(requests).toEqual([]);
  await app.button('Allow').click();
  await expect(app.cell(1)).toContainText('marks.csv');
  await app.runAll();
  await expect(app.output(1)).toHaveText('3');
  await app.type(2, '/first_tab/');
  await expect(page.getByText('Saved', { exact: true })).toBeVisible();

  await test.step('a second tab resumes the copy, and the first follows its edits', async () => {
    const other = new App(await context.newPage());
    await other.visit(link);
    await other.button('Don’t allow').click();
    await expect(other.cell(2)).toContainText('first_tab');
    await other.type(2, '/second_tab/');
    await expect(app.cell(2)).toContainText('second_tab');
    await expect(app.output(1)).toHaveText('3');

    // A tab that is running does not follow, so its next edit meets the other's.
    await app.type(1, 'await new Promise(() => {})');
    await app.runCell(1);
    await expect(other.cell(1)).toContainText('Promise');
    await other.type(2, '/theirs/');
    await other.runCell(2);
    await expect(other.output(2)).toContainText('theirs');
    await other.page.close();
    await app.type(2, '/mine/');
    await expect(page.getByText('changed in another tab')).toBeVisible();
    await app.button('Stop').click();
  });

  await test.step('the update is announced, and taking it keeps the edits', async () => {
    files['/course/lesson.md'] = lesson('Second edition.');
    await page.goto(link);
    await expect(page.getByText('has updated this notebook')).toBeVisible();
    await expect(page.getByRole('main')).toContainText(/First edition.*mine/s);
    await app.button('See what changed').click();
    await expect(page.getByRole('insertion')).toHaveText('+ Second edition.');
    await app.button('Update, and keep my edits').click();
    await expect(page.getByRole('main')).toContainText(/Second edition.*mine/s);
    await expect(page.getByText('has updated this notebook')).toBeHidden();
  });

  await app.chooseFromMenu('Reset to the published notebook');
  await expect(app.cell(2)).toContainText('your_answer');
  const versions = (...patterns) => expect.arrayContaining(patterns.map((pattern) => expect.stringMatching(pattern)));
  expect(await previewsInHistory(app)).toEqual(
    versions(/Second.*mine/s, /First.*mine/s, /Second.*your_answer/s, /First.*your_answer/s),
  );
  await page.keyboard.press('Escape');

  await app.button('Notebooks').click();
  await page
    .getByRole('list', { name: 'Saved in this browser' })
    .getByRole('button', { name: /^Lesson/ })
    .filter({ hasNotText: 'second tab' })
    .click();
  await expect(app.cell(2)).toContainText('theirs');
  expect(await previewsInHistory(app)).toEqual(versions(/first_tab/, /second_tab/));
  await host.stop();
});
