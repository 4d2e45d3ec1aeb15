import { Store } from '../common/store.ts';
import { partsOf, tableNameOf } from '../persistence/user-files.ts';
import { deleteFile, isSavingFiles, saveFile, refreshFiles, userFiles } from '../persistence/user-files.ts';
import { mentionsFile } from '../persistence/user-files.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** The file that the import view shows, with the vertex file that came with it. */
export const fileToImport = new Store<{ name: string; vertices?: string } | undefined>(undefined);

const VERTEX_FILE = /(node|vertex|vertices)|\.v$/i;
const CATALOG_FILE = /^(movies|items|users|artists|links|tags|readme)\b/i;

addEventListener('beforeunload', (event) => isSavingFiles() && event.preventDefault());

/** Opens the import view for the main file among `names`, unless the notebook already mentions one of them. */
function offerImport(workspace: Workspace, names: string[]): void {
  const name = names.find((other) => !VERTEX_FILE.test(other) && !CATALOG_FILE.test(other)) ?? names[0];
  const cells = workspace.notebook.get().cells.get();
  const isNamed = (other: string): boolean =>
    cells.some(({ kind, source }) => kind === 'code' && mentionsFile(source, other));
  if (names.some(isNamed)) return;
  fileToImport.set({ name, vertices: names.find((other) => other !== name && VERTEX_FILE.test(other)) });
}

export async function addFiles(workspace: Workspace, files: File[]): Promise<void> {
  if (files.length === 0) return;
  const added = new Set(files.map(({ name }) => name));
  const names = [...new Set([...added].map(tableNameOf))];
  // Spark gives part files new names on every write, so the old parts of a replaced folder must be deleted.
  if (names.some((name) => !added.has(name))) await refreshFiles();
  const replaced = userFiles.get().filter(({ name }) => !added.has(name) && names.includes(tableNameOf(name)));
  for (const { name } of replaced) await deleteFile(name);
  const saving = files.map((file) => saveFile(file.name, file, { isWritten: false }));
  for (const name of names) workspace.runner.fileChanged(name);
  offerImport(workspace, names);
  const unsaved = (await Promise.all(saving)).find((failure) => failure !== undefined);
  if (unsaved)
    workspace.problem.set(
      `A file could not be kept in this browser (${unsaved}). It can be used until the page is reloaded.`,
    );
}

export async function removeFile(workspace: Workspace, name: string): Promise<void> {
  const parts = partsOf(name, userFiles.get());
  for (const file of parts.length > 0 ? parts : [{ name }]) await deleteFile(file.name);
  workspace.runner.fileChanged(name);
}
