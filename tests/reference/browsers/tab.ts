import { assert, vi } from 'vitest';
import { TIMEOUT_MS, type Browser } from './browser.ts';

const POLLING = { timeout: TIMEOUT_MS, interval: 100 };

export function fence(source: string, language = 'ts'): string {
  return '```' + language + '\n' + source + '\n```\n\n';
}

export function outputOf(cell: number): string {
  return `[aria-label="Cell ${cell}"] [aria-label=Output]`;
}

/** The app as a user works it, in any browser. The functions that it evaluates run in the page. */
export class Tab {
  constructor(private readonly browser: Browser) {}

  evaluate<Args extends unknown[], Result>(fn: (...args: Args) => Result, ...args: Args): Promise<Awaited<Result>> {
    return this.browser.evaluate(`(${String(fn)})(...${JSON.stringify(args)})`) as Promise<Awaited<Result>>;
  }

  texts(selector: string): Promise<string[]> {
    return this.evaluate((css) => Array.from(document.querySelectorAll(css), (found) => found.textContent), selector);
  }

  /** Waits, through any reload, for an element with this text. */
  async expectText(selector: string, text: string | RegExp = ''): Promise<void> {
    const matches = (found: string): boolean => (typeof text === 'string' ? found.includes(text) : text.test(found));
    await this.until(`${selector} to show ${text}`, async () => (await this.texts(selector)).some(matches));
  }

  private async until(subject: string, isSo: () => Promise<boolean>): Promise<void> {
    await vi
      .waitFor(async () => assert(await isSo()), POLLING)
      .catch(async (cause: unknown) => {
        const shown = await this.evaluate(() => document.body.innerText.slice(0, 2000));
        throw new Error(`Waited in vain for ${subject}. The page shows:\n${shown}`, { cause });
      });
  }

  async press(name: string, within = 'body'): Promise<void> {
    const click = (css: string, label: string): boolean => {
      const button = Array.from(document.querySelectorAll<HTMLButtonElement>(`${css} button:enabled`)).find(
        ({ ariaLabel, textContent }) => (ariaLabel ?? textContent).trim() === label,
      );
      button?.click();
      return button !== undefined;
    };
    await this.until(`the button ${name}`, () => this.evaluate(click, within, name));
  }

  /** Loads the page anew, or reloads it if there is no address. */
  async visit(url?: string): Promise<void> {
    await this.evaluate(() => document.documentElement.classList.add('left'));
    await (url ? this.browser.goto(url) : this.evaluate(() => void setTimeout(() => location.reload())));
    await this.expectText('html:not(.left) .top-bar');
    await this.evaluate(() => {
      const note = (problem: unknown): void => {
        document.head.append(Object.assign(document.createElement('noscript'), { textContent: String(problem) }));
      };
      addEventListener('error', ({ message }) => note(message));
      // In WebKit, Monaco prepares a write to the clipboard on each click, and cancels it on the next.
      addEventListener('unhandledrejection', ({ reason }) => reason?.name !== 'Canceled' && note(reason));
    });
  }

  /** What the page threw and nothing caught, since it was loaded. */
  uncaughtErrors(): Promise<string[]> {
    return this.texts('head noscript');
  }

  async drop(name: string, text: string): Promise<void> {
    const drop = (fileName: string, content: string): void => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([content], fileName));
      document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }));
    };
    await this.evaluate(drop, name, text);
  }

  async expectStoredFile(name: string): Promise<void> {
    const isStored = (key: string): Promise<boolean> =>
      new Promise((resolve) => {
        const opening = indexedDB.open('kindling-files');
        // The app must be the one to create the database.
        opening.onupgradeneeded = () => opening.transaction!.abort();
        opening.onerror = () => resolve(false);
        opening.onsuccess = () => {
          const counting = opening.result.transaction('files').objectStore('files').count(key);
          counting.onsuccess = () => resolve(counting.result > 0);
          opening.result.close();
        };
      });
    await this.until(`${name} to be stored`, () => this.evaluate(isStored, name));
  }

  async open(title: string, markdown: string): Promise<void> {
    await this.drop('notebook.md', `# ${title}\n\n${markdown}`);
    await this.expectText('.top-title', title);
  }

  /** Waits until the cell has ended as expected. One that ends otherwise fails the test at once. */
  async ends(cell: number, status: 'done' | 'failed' | 'stopped'): Promise<string> {
    const selector = `[aria-label="Cell ${cell}"]`;
    await this.expectText(
      `main[aria-busy=false] ${selector}:is([data-status=done], [data-status=failed], [data-status=stopped])`,
    );
    const output = (await this.texts(outputOf(cell))).join();
    assert.lengthOf(
      await this.texts(`${selector}[data-status=${status}]`),
      1,
      `Cell ${cell} is not ${status}: ${output}`,
    );
    return output;
  }

  /** Runs a cell that has not run yet, and gives the text of its output. */
  async run(cell: number, status: 'done' | 'failed' = 'done'): Promise<string> {
    await this.press('Run cell', `[aria-label="Cell ${cell}"]`);
    return this.ends(cell, status);
  }

  /** Pictures are drawn only once they are in view. */
  async scrollTo(selector: string): Promise<void> {
    await this.expectText(selector);
    await this.evaluate((css) => document.querySelector(css)!.scrollIntoView(), selector);
  }
}
