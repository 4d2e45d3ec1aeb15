import { openDB, type DBSchema, type IDBPDatabase, type IDBPTransaction } from 'idb';
import { KindlingError, toErrorData } from '../../engine/core/common/errors.ts';
import { fingerprint } from '../../engine/core/common/fingerprint.ts';
import { newCellId } from '../../notebook/cell.ts';
import { keepPythonAsProse } from '../../notebook/format/python-prose.ts';
import { isWorthKeeping, thinVersions, type Version } from './history.ts';
import { explainOpenFailure } from './newer-version.ts';
import { withPythonAsProse } from './python-prose.ts';

/** The version of the stored format. Version 2 added `results` and `outputs`, and 3 `jupyter` and Python cells. */
const DATABASE_VERSION = 3;
const NAME = 'kindling-notebooks';

/** The published notebook that a reader's copy comes from. */
export interface Origin {
  /** A URL, or a path from the app's own folder. */
  address: string;
  /** The published text that the copy comes from. */
  published: string;
  /** A later published text, which the reader has not yet accepted. */
  update?: string;
  /** It was copied from the reader's copy, which stays the one that the address opens. */
  isDuplicate?: boolean;
  /** The published texts here were migrated, and so differ from the author's by markers around their Python. */
  hasPythonAsProse?: boolean;
}

/** The Jupyter file that a notebook comes from. It is stored apart, since it never changes and may be large. */
export interface JupyterSource {
  name: string;
  /** The fingerprint of its text. */
  file: string;
  /** That of a later published file, which goes with `Origin.update`. */
  update?: string;
  /** For each of the notebook's cells, the position of the file's cell that it is. */
  positions: (number | null)[];
}

export interface NotebookContent {
  title: string;
  /** The same text as the notebook's Markdown file. */
  markdown: string;
  origin?: Origin;
  jupyter?: JupyterSource;
}

export interface StoredNotebook extends NotebookContent {
  id: string;
  savedAt: number;
  /** The latest first. */
  history: Version[];
  /** When the history was last added to. */
  keptAt?: number;
  /** The tab that saved last. */
  writer?: string;
  /** Two tabs changed one notebook at once, and this has the edits of the second. */
  isConflictCopy?: boolean;
  deletedAt?: number;
}

interface Schema extends DBSchema {
  notebooks: { key: string; value: StoredNotebook };
  versions: { key: [notebook: string, version: string]; value: string };
  /** Jupyter files, by their fingerprint. */
  jupyter: { key: string; value: string };
  /** These two are defined in result-store.ts. */
  results: { key: string; value: unknown };
  outputs: { key: [notebook: string, key: string]; value: unknown };
}

const STORES = ['notebooks', 'versions', 'jupyter', 'results', 'outputs'] as const;
type Transaction = IDBPTransaction<Schema, typeof STORES, 'readwrite'>;

const AS_PUBLISHED = 'As published';
const THIS_TAB = newCellId();
const otherTabs = new BroadcastChannel(NAME);
const listeners = new Set<() => void>();
const notify = (): void => listeners.forEach((listener) => listener());
otherTabs.onmessage = notify;

/** Calls `listener` after every change, by this tab or another. Returns a function that unsubscribes. */
export function subscribeToNotebooks(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** The Jupyter files that this tab has opened, by fingerprint. A notebook that is saved takes its own from here. */
export const jupyterFiles = new Map<string, string>();

async function migratePythonFences(
  transaction: IDBPTransaction<Schema, (typeof STORES)[number][], 'versionchange'>,
): Promise<void> {
  const [notebooks, texts] = [transaction.objectStore('notebooks'), transaction.objectStore('versions')];
  for (const old of await notebooks.getAll()) {
    const stored = await Promise.all(old.history.map(({ id }) => texts.get([old.id, id])));
    const { notebook, versions } = withPythonAsProse(
      old,
      old.history.map((version, i) => ({ ...version, markdown: stored[i] ?? '' })),
    );
    for (const [i, { id, markdown }] of versions.entries())
      if (markdown !== (stored[i] ?? '')) await texts.put(markdown, [old.id, id]);
    await notebooks.put({
      ...notebook,
      history: versions.map(({ markdown, ...rest }) => ({ ...rest, size: markdown.length })),
    });
  }
  for await (const cursor of transaction.objectStore('results')) {
    const { markdown } = Object(cursor.value) as { markdown?: unknown };
    if (typeof markdown === 'string') await cursor.update({ ...cursor.value!, markdown: keepPythonAsProse(markdown) });
  }
}

let connection: Promise<IDBPDatabase<Schema>> | undefined;

export async function database(): Promise<IDBPDatabase<Schema>> {
  const forget = (): void => void (connection = undefined);
  const opening = (connection ??= openDB<Schema>(NAME, DATABASE_VERSION, {
    upgrade(db, oldVersion, _, transaction) {
      if (oldVersion < 1) {
        db.createObjectStore('notebooks', { keyPath: 'id' });
        db.createObjectStore('versions');
      }
      if (oldVersion < 2) {
        db.createObjectStore('results');
        db.createObjectStore('outputs');
      }
      if (oldVersion < 3) {
        db.createObjectStore('jupyter');
        // An aborted upgrade leaves the database as it was, and fails its opening.
        migratePythonFences(transaction).catch(() => transaction.error ?? transaction.abort());
      }
    },
    blocking() {
      forget();
      void opening.then((db) => db.close());
    },
    terminated: forget,
  }));
  return opening.catch((error: unknown) => {
    forget();
    throw explainOpenFailure(error, 'the notebooks');
  });
}

/** The keys of one notebook's versions or outputs. */
export function keysOf(notebook: string): IDBKeyRange {
  return IDBKeyRange.bound([notebook], [notebook, []]);
}

/** Runs `work` in one transaction, and notifies all tabs once it commits. */
async function transact<T>(work: (transaction: Transaction) => Promise<T>): Promise<T> {
  const transaction: Transaction = (await database()).transaction(STORES, 'readwrite');
  const working = work(transaction).catch((error: unknown) => {
    if (!transaction.error) transaction.abort();
    throw error;
  });
  const [result] = await Promise.all([working, transaction.done]);
  otherTabs.postMessage('changed');
  notify();
  return result;
}

/** All notebooks, including deleted ones, the most recently saved first. */
export async function listAllNotebooks(): Promise<StoredNotebook[]> {
  const all = await (await database()).getAll('notebooks');
  return all.sort((a, b) => b.savedAt - a.savedAt);
}

/** The notebooks that are not deleted. Empty if storage is blocked, which the first edit then reports. */
export async function listNotebooks(): Promise<StoredNotebook[]> {
  return (await listAllNotebooks().catch(() => [])).filter(({ deletedAt }) => !deletedAt);
}

export async function findNotebook(id: string): Promise<StoredNotebook | undefined> {
  return (await database()).get('notebooks', id);
}

export async function readVersion(notebook: string, version: string): Promise<string> {
  const text = await (await database()).get('versions', [notebook, version]);
  if (text === undefined) throw new KindlingError('This version is no longer kept.');
  return text;
}

export async function readJupyterFile(file: string): Promise<string | undefined> {
  const text = jupyterFiles.get(file) ?? (await (await database()).get('jupyter', file));
  if (text !== undefined) jupyterFiles.set(file, text);
  return text;
}

export function jupyterFilesOf({ jupyter }: NotebookContent): string[] {
  return jupyter ? [jupyter.file, jupyter.update ?? []].flat() : [];
}

async function dropUnusedJupyterFiles(transaction: Transaction): Promise<void> {
  const used = new Set((await transaction.objectStore('notebooks').getAll()).flatMap(jupyterFilesOf));
  const files = transaction.objectStore('jupyter');
  for (const file of await files.getAllKeys()) if (!used.has(file)) await files.delete(file);
}

/** The published text that a version comes from, if that is known and still kept. */
export async function readEdition({ id, history }: StoredNotebook, version: Version): Promise<string | undefined> {
  if (version.note === AS_PUBLISHED) return readVersion(id, version.id);
  for (const other of version.edition ? history.filter(({ note }) => note === AS_PUBLISHED) : []) {
    const text = await readVersion(id, other.id);
    if (fingerprint(text) === version.edition) return text;
  }
  return undefined;
}

/**
 * The notebook that a published address opens. There are several if a backup was restored after a visit, for instance,
 * and then it is the latest that the reader has worked in.
 */
export async function findReadersCopy(address: string): Promise<StoredNotebook | undefined> {
  const copies = (await listNotebooks()).filter(({ origin }) => origin?.address === address);
  const originals = copies.filter(({ origin }) => !origin!.isDuplicate);
  const candidates = originals.length > 0 ? originals : copies;
  const holdsWork = ({ markdown, origin, history }: StoredNotebook): boolean =>
    markdown !== origin!.published || history.some(({ note }) => note !== AS_PUBLISHED);
  return candidates.find(holdsWork) ?? candidates[0];
}

/** A deleted notebook stays, with its history and results, until it is erased. */
export function markDeleted(id: string, isDeleted: boolean): Promise<void> {
  return transact(async (transaction) => {
    const notebooks = transaction.objectStore('notebooks');
    const present = await notebooks.get(id);
    if (present) await notebooks.put({ ...present, deletedAt: isDeleted ? Date.now() : undefined });
  });
}

/** Runs `write`. If storage is full, erases every notebook's results, which a run makes again, and tries once more. */
export async function retryWithoutResults<T>(write: () => Promise<T>): Promise<T> {
  try {
    return await write();
  } catch (error) {
    if (toErrorData(error).name !== 'QuotaExceededError') throw error;
    const db = await database();
    await Promise.all([db.clear('results'), db.clear('outputs')]);
    return write();
  }
}

export function eraseNotebook(id: string): Promise<void> {
  return transact(async (transaction) => {
    await transaction.objectStore('notebooks').delete(id);
    await transaction.objectStore('versions').delete(keysOf(id));
    await transaction.objectStore('results').delete(id);
    await transaction.objectStore('outputs').delete(keysOf(id));
    await dropUnusedJupyterFiles(transaction);
  });
}

type VersionWithText = Omit<Version, 'size'> & { markdown: string };

async function putWithVersions(
  transaction: Transaction,
  notebook: StoredNotebook,
  added: VersionWithText[],
): Promise<StoredNotebook> {
  const texts = transaction.objectStore('versions');
  for (const { id, markdown } of added) await texts.put(markdown, [notebook.id, id]);
  const entries = added.map(({ markdown, ...rest }) => ({ ...rest, size: markdown.length }));
  const all = [...entries, ...notebook.history].sort((a, b) => b.savedAt - a.savedAt);
  const history = added.length > 0 ? thinVersions(all, Date.now()) : all;
  for (const version of all) if (!history.includes(version)) await texts.delete([notebook.id, version.id]);
  const saved = { ...notebook, history, keptAt: added.length > 0 ? Date.now() : notebook.keptAt };
  await transaction.objectStore('notebooks').put(saved);
  const files = transaction.objectStore('jupyter');
  for (const file of jupyterFilesOf(saved)) {
    if (!jupyterFiles.has(file) || (await files.count(file))) continue;
    await files.put(jupyterFiles.get(file)!, file);
    await dropUnusedJupyterFiles(transaction);
  }
  return saved;
}

export function latestPublished(origin: Origin | undefined): string | undefined {
  return origin?.update ?? origin?.published;
}

/** The origin of a copy whose text comes from `published`. Any later text is then an update that is waiting. */
export function basedOn(origin: Origin | undefined, published = origin?.published): Origin | undefined {
  if (!origin || published === undefined || published === origin.published) return origin;
  const latest = latestPublished(origin);
  return { ...origin, published, update: latest === published ? undefined : latest };
}

/**
 * Saves the next version of `base`, or a new notebook if there is no `base`. If another tab has changed the text in the
 * meantime, its version is left alone and this one becomes a new notebook. With a `note`, the replaced text always goes
 * into the history.
 */
export function saveNotebook(
  base: StoredNotebook | undefined,
  content: NotebookContent,
  note?: string,
): Promise<StoredNotebook> {
  return transact(async (transaction) => {
    const now = Date.now();
    const present = base && (await transaction.objectStore('notebooks').get(base.id));
    const isConflict = present && present.markdown !== base.markdown && present.markdown !== content.markdown;
    const old = isConflict ? undefined : present;
    const added: VersionWithText[] = [];
    if (old && old.markdown !== content.markdown) {
      const { markdown, origin, savedAt, writer, keptAt = 0 } = old;
      const isWanted = note || writer !== THIS_TAB || isWorthKeeping(markdown, content.markdown, keptAt, now);
      if (isWanted && markdown !== origin?.published) {
        added.push({ id: newCellId(), savedAt, note, markdown, edition: origin && fingerprint(origin.published) });
      }
    }
    // A new copy may start with an update waiting, and then has two published texts.
    const editions = new Set([latestPublished(content.origin), old ? undefined : content.origin?.published]);
    for (const markdown of editions) {
      if (markdown !== undefined && markdown !== latestPublished(old?.origin))
        added.push({ id: newCellId(), savedAt: now, note: AS_PUBLISHED, markdown });
    }
    const id = base && !isConflict ? base.id : newCellId();
    const identity = old ?? { id, history: [], isConflictCopy: isConflict };
    const writer = old?.markdown === content.markdown ? old.writer : THIS_TAB;
    return putWithVersions(transaction, { ...identity, ...content, savedAt: now, writer, deletedAt: undefined }, added);
  });
}

/** Adds a backed-up notebook, or only its missing versions if its text is here. It is new if anything was added. */
export function importNotebook(
  content: NotebookContent & Pick<StoredNotebook, 'savedAt' | 'deletedAt'>,
  versions: VersionWithText[],
): Promise<{ id: string; isNew: boolean }> {
  return transact(async (transaction) => {
    const duplicate = (await transaction.objectStore('notebooks').getAll()).find(
      ({ markdown, origin, jupyter, deletedAt }) =>
        markdown === content.markdown &&
        jupyter?.file === content.jupyter?.file &&
        origin?.address === content.origin?.address &&
        (!deletedAt || content.deletedAt),
    );
    const known = new Set(duplicate?.history.map((version) => version.id));
    const missing = versions.filter((version) => !known.has(version.id));
    const { id, history } = await putWithVersions(
      transaction,
      duplicate ?? { ...content, id: newCellId(), history: [] },
      missing,
    );
    return { id, isNew: !duplicate || history.some((version) => !known.has(version.id)) };
  });
}
