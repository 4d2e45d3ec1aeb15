import { createContext, use, useSyncExternalStore } from 'react';
import type { ControlValue } from '../../api/outputs/controls.ts';
import { toErrorData } from '../../engine/core/common/errors.ts';
import type { Cell } from '../../notebook/cell.ts';
import { parseNotebook } from '../../notebook/format/parse.ts';
import { maxBytesOf, readNotebookText } from '../../notebook/format/read-text.ts';
import { withTitle } from '../../notebook/format/title.ts';
import { writeNotebook } from '../../notebook/format/write.ts';
import type { NotebookRunner } from '../../notebook/runner/notebook-runner.ts';
import { download, fileStem } from '../common/download.ts';
import { Store, useStore } from '../common/store.ts';
import { serveFilesTo } from '../host/file-store.ts';
import { isOwnHost, normalizeAddress, urlOf } from '../host/published-addresses.ts';
import { allowedOrigins } from '../host/url-access.ts';
import { noteWork } from '../persistence/lasting-storage.ts';
import {
  findNotebook,
  findReadersCopy,
  listNotebooks,
  saveNotebook,
  subscribeToNotebooks,
} from '../persistence/notebook-store.ts';
import type { NotebookContent } from '../persistence/notebook-store.ts';
import { WELCOME_ID } from '../persistence/result-store.ts';
import { isSavingFiles, userFiles } from '../persistence/user-files.ts';
import { LastResults } from './last-results.ts';
import { NotebookDocument } from './notebook-document.ts';
import { fetchPublished, fetchUpdate } from './published.ts';
import WELCOME_TEXT from './welcome.md?raw';

/** The open notebook's cells, for the editor modules, which load lazily and live outside React. */
export const editedCells = new Store<readonly Cell[]>([]);
/** The runner, through which those modules ask Python. */
export const pythonAssistant = new Store<NotebookRunner | undefined>(undefined);

export const WELCOME: NotebookContent = { title: 'Welcome', markdown: WELCOME_TEXT };
/** Published like a lesson, so that a first visit loads none of Python. */
export const PYTHON_WELCOME = 'lessons/python/welcome.md';
const UNTITLED = 'Untitled notebook';

function retitled({ markdown, origin, jupyter }: NotebookContent, title: string): NotebookContent {
  const before = parseNotebook(markdown);
  const after = withTitle(before, title);
  const added = after.length > before.length ? [null] : [];
  return {
    title,
    markdown: writeNotebook(after),
    origin,
    jupyter: jupyter && { ...jupyter, positions: [...added, ...jupyter.positions] },
  };
}

/** What this tab works on: one open notebook, and the runner that its cells go to. */
export class Workspace {
  readonly notebook: Store<NotebookDocument>;
  /** Those of the open notebook. */
  readonly results: Store<LastResults>;
  /** Why a notebook could not be opened. */
  readonly problem = new Store<string | undefined>(undefined);
  /** An informational message about the notebook that is open or being opened. */
  readonly notice = new Store<string | undefined>(undefined);
  private hasRun = false;
  private mayBeStale = false;
  private unsubscribe: (() => void)[] = [];

  constructor(
    readonly runner: NotebookRunner,
    first: NotebookContent,
  ) {
    this.notebook = new Store(new NotebookDocument(first));
    this.results = new Store(this.resultsOf(this.notebook.get()));
    this.attach(this.notebook.get());
    pythonAssistant.set(runner);
    subscribeToNotebooks(() => {
      void this.notebook.get().autosave.checkRemoval();
      this.mayBeStale = true;
      this.catchUp();
    });
    runner.subscribe(() => this.catchUp());
    allowedOrigins.subscribe(() => this.fetchUpdateInBackground());
    addEventListener('beforeunload', (event) => this.isDirty && event.preventDefault());
    document.addEventListener('visibilitychange', () => void this.results.get().flush());
    userFiles.subscribe(() => isSavingFiles() && noteWork());
    runner.manager.services.storage.subscribe((event) => event.type === 'changed' && event.hasNewRows && noteWork());
  }

  /** Saves first, because a cell can crash the tab by running out of memory. */
  async run(what: 'all' | 'stale' | { id: string } | { ids: string[] }): Promise<void> {
    this.hasRun = true;
    if (this.isDirty) await this.notebook.get().autosave.flush();
    if (what === 'all') await this.runner.runAll();
    else if (what === 'stale') await this.runner.runStale();
    else await this.runner.run(...('id' in what ? [what.id] : what.ids));
  }

  /** Does not wait for the save, because the control must show its new value at once. */
  choose(cell: string, key: string, value: ControlValue): void {
    if (this.isDirty) void this.notebook.get().autosave.flush();
    void this.runner.choose(cell, key, value);
  }

  /** `source` is in the language of the notebook's end. */
  appendAndRun(source: string): void {
    const notebook = this.notebook.get();
    void this.run({ id: notebook.insert(notebook.cells.get().length, notebook.languageAt(), source) });
  }

  openWelcome(): Promise<void> {
    return this.switchTo(new NotebookDocument(WELCOME));
  }

  openBlank(tag: 'ts' | 'python'): Promise<void> {
    const notebook = new NotebookDocument({ title: UNTITLED, markdown: `# ${UNTITLED}\n\n\`\`\`${tag}\n\n\`\`\`\n` });
    notebook.focus(notebook.cells.get()[1].id, 'editor');
    return this.switchTo(notebook, { isNew: true });
  }

  /** Adds a notebook beside the others. Nothing is replaced, and nothing runs. */
  openNew(content: NotebookContent): Promise<void> {
    return this.switchTo(new NotebookDocument(content), { isNew: true });
  }

  /** Adds a copy of a notebook. It is opened unless that would end a run. */
  async duplicate(content: NotebookContent): Promise<void> {
    const { title, origin } = content;
    const copyTitle = `${title} (copy)`;
    const copy = { ...retitled(content, copyTitle), origin: origin && { ...origin, isDuplicate: true } };
    if (!this.runner.busy) return this.openNew(copy);
    await saveNotebook(undefined, copy);
    this.notice.set(`"${copyTitle}" is under Notebooks. It was not opened, since that would end the run.`);
  }

  /** Renames a stored notebook without opening it. */
  async rename(id: string, title: string): Promise<void> {
    if (id === this.notebook.get().id) return this.notebook.get().rename(title);
    const stored = await findNotebook(id);
    if (!stored) throw new Error('The notebook has been deleted for good.');
    await saveNotebook(stored, retitled(stored, title));
  }

  openStored(id: string): Promise<void> {
    return this.opening('The notebook', async () => {
      if (id === this.notebook.get().id) return;
      const stored = await findNotebook(id);
      if (!stored) throw new Error('It is not in this browser. To send someone a notebook, use "Share a link".');
      await this.switchTo(new NotebookDocument(stored));
    });
  }

  openFile(file: File): Promise<void> {
    return this.opening(file.name, async () => {
      const { contentOfFile } = await import('./file-content.ts');
      const text = await readNotebookText(file.stream(), maxBytesOf(file.name));
      await this.openNew(contentOfFile(file.name.split('/').at(-1)!, text));
    });
  }

  /** Opens a share link. `packed` is the result of `packNotebook`. */
  openShared(packed: string): Promise<void> {
    return this.opening('The link', async () => {
      const { unpackNotebook } = await import('../../notebook/format/share-link.ts');
      const markdown = await unpackNotebook(packed);
      const duplicate = (await listNotebooks()).find((stored) => stored.markdown === markdown);
      await (duplicate ? this.openStored(duplicate.id) : this.openNew({ title: 'Shared notebook', markdown }));
      if (this.notebook.get().markdown !== markdown) return;
      this.notice.set(
        'This notebook came in a link, and runs only when you ask. Its cells can read and change your files and tables.',
      );
    });
  }

  /** Opens the reader's copy of the notebook at a URL or a path such as `lessons/pregel.md`, making one if needed. */
  openPublished(url: string): Promise<void> {
    return this.opening(url || 'The link', async () => {
      const address = normalizeAddress(url);
      const copy = await findReadersCopy(address);
      if (copy) {
        const wasOpen = copy.id === this.notebook.get().id;
        await this.openStored(copy.id);
        // The copy works without the server, so a failed check is ignored.
        if (wasOpen || !this.mayReach(address)) fetchUpdate(this.notebook.get()).catch(() => {});
        return;
      }
      this.notice.set(`Opening ${address}…`);
      const content = await fetchPublished(address).finally(() => this.notice.set(undefined));
      await this.openNew({ ...content, origin: { address, published: content.markdown } });
    });
  }

  /** Downloads the notebook in the format that it came in. */
  save(): void {
    if (this.notebook.get().jupyter) void this.saveAsJupyter();
    else this.saveAsMarkdown();
  }

  saveAsMarkdown(): void {
    const { title, cellsWithPictures } = this.notebook.get();
    download(`${fileStem(title)}.md`, new Blob([writeNotebook(cellsWithPictures)], { type: 'text/markdown' }));
  }

  async saveAsJupyter(): Promise<void> {
    const [notebook, results] = [this.notebook.get(), this.results.get()];
    await import('./save-jupyter.ts')
      .then(({ saveAsJupyter }) => saveAsJupyter(notebook, this.runner, results))
      .catch((error: unknown) => this.problem.set(`The notebook was not saved. ${toErrorData(error).message}`));
  }

  private get isDirty(): boolean {
    return this.notebook.get().autosave.state.get().isDirty;
  }

  private async opening(subject: string, open: () => Promise<void>): Promise<void> {
    this.problem.set(undefined);
    await open().catch((error: unknown) =>
      this.problem.set(`${subject} was not opened. ${toErrorData(error).message}`),
    );
  }

  /** Loads another tab's changes, but not during a run, which would continue with text that may be half typed. */
  private catchUp(): void {
    if (!this.mayBeStale || this.runner.busy) return;
    this.mayBeStale = false;
    void this.notebook.get().catchUp();
  }

  private mayReach(address: string): boolean {
    return isOwnHost(urlOf(address)) || allowedOrigins.get().includes(urlOf(address).origin);
  }

  private fetchUpdateInBackground(): void {
    const notebook = this.notebook.get();
    const origin = notebook.origin.get();
    // Recording an update saves the notebook, which would bring a deleted one back.
    if (!origin || notebook.autosave.state.get().removal) return;
    if (this.mayReach(origin.address)) fetchUpdate(notebook).catch(() => {});
  }

  private async switchTo(next: NotebookDocument, { isNew = false } = {}): Promise<void> {
    await this.notebook.get().autosave.flush();
    if (this.isDirty && !confirm('This notebook has edits that could not be saved. Leave it and lose them?')) return;
    if (isNew) next.autosave.noteEdit();
    await next.autosave.flush();
    void this.results.get().close();
    // One notebook must not see what another left in the kernel.
    if (this.hasRun) void this.runner.restart();
    this.runner.turnDial({ fraction: 1 });
    this.hasRun = false;
    this.problem.set(undefined);
    this.notice.set(undefined);
    this.notebook.set(next);
    this.results.set(this.resultsOf(next));
    this.attach(next);
    scrollTo(0, 0);
  }

  private resultsOf(notebook: NotebookDocument): LastResults {
    return new LastResults(notebook, this.runner, () => {
      const { stored, isDirty, removal } = notebook.autosave.state.get();
      if (stored) return removal === 'erased' ? undefined : stored.id;
      // Every other notebook is stored, or at least dirty, from the moment that it is opened.
      return isDirty ? undefined : WELCOME_ID;
    });
  }

  private attach(notebook: NotebookDocument): void {
    const showCells = (): void => {
      this.runner.setCells(notebook.cells.get());
      editedCells.set(notebook.cells.get());
      document.title = `${notebook.title} · Kindling`;
    };
    const showOrigin = (): void => {
      for (const name of serveFilesTo(notebook)) this.runner.fileChanged(name);
    };
    const keepWork = (): void => {
      const { stored } = notebook.autosave.state.get();
      if (stored && stored.markdown !== stored.origin?.published) noteWork(stored.savedAt);
    };
    for (const unsubscribe of this.unsubscribe) unsubscribe();
    this.unsubscribe = [
      notebook.cells.subscribe(showCells),
      notebook.origin.subscribe(showOrigin),
      notebook.autosave.state.subscribe(keepWork),
    ];
    showCells();
    showOrigin();
    keepWork();
    this.fetchUpdateInBackground();
  }
}

export const WorkspaceContext = createContext<Workspace | undefined>(undefined);

export function useWorkspace(): Workspace {
  return use(WorkspaceContext)!;
}

export function useNotebook(): NotebookDocument {
  return useStore(useWorkspace().notebook);
}

/** Renders again when the result of `select` changes, so that must be a primitive or a stable object. */
export function useRunner<T>(select: (runner: NotebookRunner) => T): T {
  const { runner } = useWorkspace();
  return useSyncExternalStore(runner.subscribe, () => select(runner));
}
