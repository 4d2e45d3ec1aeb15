import { createContext, use, useSyncExternalStore } from 'react';
import type { ControlValue } from '../api/input/controls.ts';
import { toErrorData } from '../engine/errors.ts';
import { formatBytes } from '../engine/memory/format-bytes.ts';
import type { NotebookRunner } from '../notebook/runner/notebook-runner.ts';
import { download } from './components/download.ts';
import { NotebookDocument } from './notebook/notebook-document.ts';
import { listNotebooks, type StoredNotebook } from './storage/notebook-store.ts';
import { Store, useStore } from './store.ts';
import WELCOME from './welcome.md?raw';

const BLANK = '# Untitled notebook\n\n```ts\n\n```\n';
const LARGEST_NOTEBOOK_BYTES = 5 * 2 ** 20;
const ADDRESS_PREFIX = '#notebook=';

function welcome(): NotebookDocument {
  return new NotebookDocument(WELCOME, 'Welcome');
}

function restore(stored: StoredNotebook): NotebookDocument {
  return new NotebookDocument(stored.markdown, stored.title, stored);
}

/** The notebook that the address names, else the one saved last, else the welcome notebook. */
export async function notebookToResume(): Promise<NotebookDocument> {
  if (location.hash === `${ADDRESS_PREFIX}welcome`) return welcome();
  // Where storage is blocked, the first edit brings the warning.
  const all = await listNotebooks().catch(() => []);
  const stored = all.find(({ id }) => location.hash === ADDRESS_PREFIX + id) ?? all[0];
  return stored ? restore(stored) : welcome();
}

/** What this tab works on: one open notebook, and the runner that its cells go to. */
export class Workspace {
  readonly notebook: Store<NotebookDocument>;
  /** Why a notebook could not be opened. */
  readonly problem = new Store<string | undefined>(undefined);
  private hasRun = false;
  private unsubscribe: (() => void)[] = [];

  constructor(
    readonly runner: NotebookRunner,
    first: NotebookDocument,
  ) {
    this.notebook = new Store(first);
    this.attach(first);
    addEventListener('beforeunload', (event) => this.isDirty && event.preventDefault());
  }

  /** Saves first, since a cell can run the tab out of memory. */
  async run(what: 'all' | 'stale' | { id: string }): Promise<void> {
    this.hasRun = true;
    if (this.isDirty) await this.notebook.get().autosave.flush();
    if (what === 'all') await this.runner.runAll();
    else await (what === 'stale' ? this.runner.runStale() : this.runner.run(what.id));
  }

  /** The control must show its value at once, so the save is not waited for. */
  choose(cell: string, key: string, value: ControlValue): void {
    if (this.isDirty) void this.notebook.get().autosave.flush();
    void this.runner.choose(cell, key, value);
  }

  appendAndRun(source: string): void {
    const notebook = this.notebook.get();
    void this.run({ id: notebook.insert(notebook.cells.get().length, 'code', source) });
  }

  openWelcome(): Promise<void> {
    return this.switchTo(welcome());
  }

  openBlank(): Promise<void> {
    const notebook = new NotebookDocument(BLANK, 'Untitled notebook');
    notebook.focus(notebook.cells.get()[1].id, 'editor');
    return this.switchTo(notebook, { isNew: true });
  }

  openStored(stored: StoredNotebook): Promise<void> {
    return this.switchTo(restore(stored));
  }

  /** The file becomes a notebook beside the others. Nothing is replaced, and nothing runs. */
  async openFile(file: File): Promise<void> {
    try {
      if (file.size > LARGEST_NOTEBOOK_BYTES) {
        const sizes = `${formatBytes(file.size)}, and a notebook may have ${formatBytes(LARGEST_NOTEBOOK_BYTES)}`;
        throw new Error(`it has ${sizes}. If it is data, drop it on the page instead.`);
      }
      const text = await file.text();
      if (text.includes('\0')) throw new Error('a notebook is a Markdown file in UTF-8, and this is not one.');
      await this.switchTo(new NotebookDocument(text, file.name.replace(/\.\w+$/, '')), { isNew: true });
    } catch (error) {
      this.problem.set(`${file.name} was not opened: ${toErrorData(error).message}`);
    }
  }

  saveAsMarkdown(): void {
    const { title, markdown } = this.notebook.get();
    const name =
      title
        .toLowerCase()
        .match(/[\p{L}\p{N}]+/gu)
        ?.join('-') ?? 'notebook';
    download(`${name}.md`, new Blob([markdown], { type: 'text/markdown' }));
  }

  private get isDirty(): boolean {
    return this.notebook.get().autosave.state.get().isDirty;
  }

  private async switchTo(next: NotebookDocument, { isNew = false } = {}): Promise<void> {
    await this.notebook.get().autosave.flush();
    if (this.isDirty && !confirm('This notebook has edits that could not be saved. Leave it and lose them?')) return;
    if (isNew) next.autosave.noteEdit();
    await next.autosave.flush();
    // One notebook must not see what another left in the kernel.
    if (this.hasRun) void this.runner.restart();
    this.runner.turnDial({ fraction: 1 });
    this.hasRun = false;
    this.problem.set(undefined);
    this.notebook.set(next);
    this.attach(next);
    scrollTo(0, 0);
  }

  private attach(notebook: NotebookDocument): void {
    const showCells = (): void => {
      this.runner.setCells(notebook.cells.get());
      document.title = `${notebook.title} · Kindling`;
    };
    const showAddress = (): void => {
      const address = ADDRESS_PREFIX + (notebook.autosave.state.get().stored?.id ?? 'welcome');
      if (location.hash !== address) history.replaceState(null, '', address);
    };
    for (const unsubscribe of this.unsubscribe) unsubscribe();
    this.unsubscribe = [notebook.cells.subscribe(showCells), notebook.autosave.state.subscribe(showAddress)];
    showCells();
    showAddress();
  }
}

export const WorkspaceContext = createContext<Workspace | undefined>(undefined);

export function useWorkspace(): Workspace {
  return use(WorkspaceContext)!;
}

export function useNotebook(): NotebookDocument {
  return useStore(useWorkspace().notebook);
}

/** Renders again when what `select` gives has changed, so it must give a primitive or an object that the runner keeps. */
export function useRunner<T>(select: (runner: NotebookRunner) => T): T {
  const { runner } = useWorkspace();
  return useSyncExternalStore(runner.subscribe, () => select(runner));
}
