import { toErrorData } from '../../engine/core/common/errors.ts';
import { Store } from '../common/store.ts';
import { areSameFiles, renameFiles, withFileSuffix } from '../persistence/file-copies.ts';
import { groupFiles } from '../persistence/file-groups.ts';
import { addUserFiles, deleteFiles, findFiles, isSavingFiles, mentionsFile } from '../persistence/user-files.ts';
import { refreshFiles, userFiles, type NewFile } from '../persistence/user-files.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { planImports, type FileImport } from './plan-imports.ts';

/** The files that wait for the import view, which shows the first. */
export const filesToImport = new Store<FileImport[]>([]);

/** A name that is taken by other contents, and a free one for keeping both. */
export interface Clash {
  name: string;
  freeName: string;
}

type ClashAnswer = 'replace' | 'keep-both' | 'cancel';

export interface ClashQuestion {
  clashes: Clash[];
  answer(answer: ClashAnswer): void;
}

export const clashQuestion = new Store<ClashQuestion | undefined>(undefined);

/** Files and folders, by name. */
type Additions = Map<string, NewFile[]>;

addEventListener('beforeunload', (event) => isSavingFiles() && event.preventDefault());

async function findFreeName(name: string, taken: Set<string>): Promise<string> {
  for (let copy = 2; ; copy++) {
    const candidate = withFileSuffix(name, `_${copy}`);
    if (taken.has(candidate) || (await findFiles(candidate)).length > 0) continue;
    taken.add(candidate);
    return candidate;
  }
}

/** Files from several folders can come at once under one name. The later ones are numbered. */
async function toAdditions(files: File[]): Promise<Additions> {
  const taken = new Set(files.map(({ name }) => name));
  const named = new Map<string, NewFile>();
  for (const content of files) {
    const name = named.has(content.name) ? await findFreeName(content.name, taken) : content.name;
    named.set(name, { name, content, isWritten: false });
  }
  return groupFiles([...named.values()]);
}

/** Asks before anything is replaced by other contents, and gives what is to be added. */
async function resolveClashes(additions: Additions): Promise<Additions> {
  const taken = new Set(additions.keys());
  const clashes: Clash[] = [];
  await refreshFiles();
  const listed = new Set(userFiles.get().map(({ name }) => name));
  for (const [name, files] of additions) {
    const present = await findFiles(name);
    // A cell may have written a file under the name of one of a folder's parts.
    const isFree = present.length === 0 && !files.some((file) => listed.has(file.name));
    // A file that was added from the disk may not be readable once it has changed there.
    if (isFree || (await areSameFiles(present, files).catch(() => false))) continue;
    clashes.push({ name, freeName: await findFreeName(name, taken) });
  }
  if (clashes.length === 0) return additions;
  const answer = await new Promise<ClashAnswer>((resolve) => clashQuestion.set({ clashes, answer: resolve }));
  clashQuestion.set(undefined);
  if (answer !== 'keep-both') return answer === 'replace' ? additions : new Map();
  const freeNames = new Map(clashes.map(({ name, freeName }) => [name, freeName]));
  return groupFiles([...additions].flatMap(([name, files]) => renameFiles(files, name, freeNames.get(name) ?? name)));
}

/** Opens the import view for those of `names` that the notebook does not mention yet. */
function offerImports(workspace: Workspace, names: string[]): void {
  const cells = workspace.notebook.get().cells.get();
  const isNamed = (name: string | undefined): boolean =>
    name !== undefined && cells.some(({ kind, source }) => kind === 'code' && mentionsFile(source, name));
  const offered = planImports(names).filter(({ name, vertices }) => !isNamed(name) && !isNamed(vertices));
  if (offered.length > 0) filesToImport.set(offered);
}

async function add(workspace: Workspace, files: File[]): Promise<void> {
  const additions = await resolveClashes(await toAdditions(files));
  for (const [name, group] of additions) {
    void addUserFiles(name, group).then((failure) => {
      if (!failure) return;
      workspace.problem.set(
        `${name} could not be kept in this browser (${failure}). It can be used until the page is reloaded.`,
      );
    });
    workspace.runner.fileChanged(name);
  }
  offerImports(workspace, [...additions.keys()]);
}

let adding = Promise.resolve();

/** Additions take turns, so that each sees the names that those before it took. */
export function addFiles(workspace: Workspace, files: File[]): Promise<void> {
  return (adding = adding
    .then(() => add(workspace, files))
    .catch((error: unknown) => workspace.problem.set(`Nothing was added. ${toErrorData(error).message}`)));
}

export async function removeFile(workspace: Workspace, name: string): Promise<void> {
  await deleteFiles(name);
  workspace.runner.fileChanged(name);
}
