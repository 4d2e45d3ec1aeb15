import { mkdirSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { test as base, expect, type Locator, type Page } from '@playwright/test';
import { serveApp, type LocalServer } from './static-server.ts';

export { expect };

/** The notebook page, as a user works it. */
export class App {
  constructor(readonly page: Page) {}

  async visit(url: string): Promise<void> {
    await this.page.goto(url);
    await expect(this.button('Run all')).toBeEnabled();
  }

  button(name: string): Locator {
    return this.page.getByRole('button', { name, exact: true });
  }

  async chooseFromMenu(name: string): Promise<void> {
    await this.button('Share, export and more').click();
    await this.page.getByRole('menuitem', { name }).click();
  }

  async savedMarkdown(): Promise<string> {
    const [download] = await Promise.all([this.page.waitForEvent('download'), this.chooseFromMenu('Save as Markdown')]);
    return readFile(await download.path(), 'utf8');
  }

  get cells(): Locator {
    return this.page.getByRole('region', { name: /^Cell \d+/ });
  }

  /** The nth code or SQL cell, from 1. */
  cell(number: number): Locator {
    return this.page.getByRole('region', { name: `Cell ${number}`, exact: true });
  }

  output(number: number): Locator {
    return this.cell(number).getByRole('group', { name: 'Output' });
  }

  async runCell(number: number): Promise<void> {
    await this.cell(number).getByRole('button', { name: 'Run cell' }).click();
  }

  /** Replaces a cell's text, and leaves the focus in its editor. */
  async type(number: number, source: string): Promise<void> {
    await this.cell(number).press('Enter');
    await this.editorFocused();
    await this.page.keyboard.press('ControlOrMeta+A');
    await this.page.keyboard.insertText(source);
  }

  editorFocused(): Promise<void> {
    return expect(this.page.locator('.monaco-editor:focus-within')).toBeVisible();
  }

  /** Opens a notebook with a code cell for each source. */
  openCells(...sources: string[]): Promise<void> {
    return this.openMarkdown(sources.map((source) => '```ts\n' + source + '\n```\n').join('\n'));
  }

  async openMarkdown(markdown: string, name = 'test.md'): Promise<void> {
    const before = this.page.url();
    await this.page.getByLabel('Open notebook').setInputFiles(textFile(name, markdown));
    await expect(this.page).not.toHaveURL(before);
  }

  addFile(name: string, text: string): Promise<void> {
    return this.page.getByLabel('Add files').setInputFiles(textFile(name, text));
  }

  /** Drags files or folders from the disk on to the page. Chromium only. */
  async drop(...paths: string[]): Promise<void> {
    const devtools = await this.page.context().newCDPSession(this.page);
    const data = { items: [], files: paths, dragOperationsMask: 1 };
    for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
      await devtools.send('Input.dispatchDragEvent', { type, x: 600, y: 20, data });
  }

  async runAll(): Promise<void> {
    await this.button('Run all').click();
    await this.idle();
  }

  idle(): Promise<void> {
    return expect(this.page.getByRole('main')).toHaveAttribute('aria-busy', 'false', { timeout: 100_000 });
  }
}

export function writeFolder(folder: string, files: Record<string, string>): string {
  mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

function textFile(name: string, text: string): { name: string; mimeType: string; buffer: Buffer } {
  return { name, mimeType: 'text/plain', buffer: Buffer.from(text) };
}

/** `app` is the production build on its first visit, in a fresh profile. An uncaught error in the page fails the test. */
export const test = base.extend<{ server: LocalServer; app: App }>({
  async server({ serviceWorkers }, provide) {
    const server = await serveApp({ setsHeaders: serviceWorkers === 'block' });
    await provide(server);
    await server.stop();
  },
  async app({ page, server }, provide) {
    const errors: string[] = [];
    page.on('pageerror', (error) => errors.push(error.stack ?? error.message));
    // As if lasting storage were granted, so that no reminder to back up moves the page under a test.
    await page.context().addInitScript(() => {
      if (isSecureContext) navigator.storage.persisted = async () => true;
    });
    const app = new App(page);
    await app.visit(server.url);
    await provide(app);
    expect(errors).toEqual([]);
  },
});
