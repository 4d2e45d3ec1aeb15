// Before Python cells, a `python` fence was prose. What was stored then must not turn into code.
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { fingerprint } from '../../src/engine/core/common/fingerprint.ts';
import { App, expect, test, writeFolder } from './support/app.ts';
import { loadStorage, visitOrigin } from './support/browser-storage.ts';

const ADDRESS = 'course/compare.md';
const textOf = (edition: string, answer: string) =>
  `# Compare\n\n${edition} edition\n\n\`\`\`python\nprint(1)\n\`\`\`\n\n\`\`\`ts\n${answer}\n\`\`\`\n`;

const [FIRST, SECOND] = [textOf('First', '0'), textOf('Second', '0')];
const VERSIONS = [
  { id: 'c', savedAt: 3, note: 'As published', markdown: SECOND },
  { id: 'b', savedAt: 2, note: 'Before the update', markdown: textOf('First', '41'), edition: fingerprint(FIRST) },
  { id: 'a', savedAt: 1, note: 'As published', markdown: FIRST },
];
const NOTEBOOK = { id: 'n', title: 'Compare', savedAt: 4, origin: { address: ADDRESS, published: SECOND } };
const MARKDOWN = textOf('Second', '42');

/** As `dumpStorage` writes plain data. */
function encoded(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(encoded);
  return typeof value === 'object' ? { is: 'Object', entries: encoded(Object.entries(value!)) } : value;
}

function storageAt(version: number) {
  const history = VERSIONS.map(({ markdown, ...rest }) => ({ ...rest, size: markdown.length }));
  const result = { position: 1, key: 'k', ranAt: 5, text: fingerprint(['code', '42', '']), isComplete: true, bytes: 9 };
  const store = (name: string, keys: unknown[], values: unknown[], keyPath: string | null = null) => ({
    name,
    keyPath,
    keys,
    values: encoded(values),
  });
  const stores = [
    store('notebooks', ['n'], [{ ...NOTEBOOK, markdown: MARKDOWN, history }], 'id'),
    store(
      'versions',
      VERSIONS.map(({ id }) => ['n', id]),
      VERSIONS.map(({ markdown }) => markdown),
    ),
    store('results', ['n'], [{ markdown: MARKDOWN, cells: [result] }]),
    store('outputs', [['n', 'k 9']], [[{ kind: 'value', text: 'Kept' }]]),
  ];
  return {
    local: [],
    files: {},
    databases: [{ name: 'kindling-notebooks', version, stores: stores.slice(0, 2 * version) }],
  };
}

async function expectProse(app: App, text: RegExp) {
  await expect(app.page.getByRole('main')).toContainText(text);
  await expect(app.cells).toHaveCount(1);
  await expect(app.page.locator('.prose pre')).toHaveText('print(1)');
}

async function expectHistory(app: App) {
  await app.chooseFromMenu('History');
  await app.page.getByRole('radio', { name: /Before the update/ }).check();
  await expect(app.page.getByRole('group', { name: 'Preview' })).toContainText('41');
  await app.button('Restore').click();
  await expectProse(app, /First.*41/s);
  // The update is offered again only if the version still knows the text that it comes from.
  await app.button('See what changed').click();
  await app.button('Update, and keep my edits').click();
  await expectProse(app, /Second.*41/s);
}

for (const version of [1, 2]) {
  test(`a notebook in version ${version} of the database keeps its prose`, async ({ page, server }) => {
    await page.route(server.url + ADDRESS, (route) => route.fulfill({ body: SECOND }));
    await visitOrigin(page, server.url);
    await loadStorage(page, storageAt(version));
    const app = new App(page);
    await Promise.all([page.waitForResponse(server.url + ADDRESS), app.visit(server.url)]);
    await expectProse(app, /Second.*42/s);
    await expect(app.cell(1).getByRole('group', { name: 'Earlier results' })).toContainText(
      version > 1 ? [/\dKept$|[AP]MKept$/] : [],
    );
    await expect(app.button('See what changed')).toBeHidden();
    await expectHistory(app);

    await app.chooseFromMenu('Check for an update');
    await app.button('Update, and keep my edits').click();
    await expect(app.cell(1)).toHaveAttribute('data-kind', 'python');
  });
}

test('a backup of version 2 and a link of version 1 keep their prose', async ({ app, page, server }, info) => {
  const history = VERSIONS.map(({ id, savedAt, note, edition }) => ({
    id,
    savedAt,
    note,
    edition,
    path: `history/${id}.md`,
  }));
  const index = { format: 2, notebooks: [{ ...NOTEBOOK, path: 'n.md', history }], files: [], units: [] };
  const backup = writeFolder(info.outputPath('backup'), {
    'kindling-backup.json': JSON.stringify(index),
    'n.md': MARKDOWN,
  });
  writeFolder(join(backup, 'history'), Object.fromEntries(VERSIONS.map(({ id, markdown }) => [`${id}.md`, markdown])));
  await app.drop(backup);
  await app.button('Restore').click();
  await expect(page.getByText('Restored 0 tables, 1 notebook and 0 files.')).toBeVisible();
  await app.button('Done').click();
  await app.button('Notebooks').click();
  await page.getByRole('button', { name: /^Compare/ }).click();
  await expectProse(app, /Second.*42/s);
  await expectHistory(app);

  await page.goto(`${server.url}#share=1.${deflateSync(textOf('Shared', '0')).toString('base64url')}`);
  await expectProse(app, /Shared/);
});
