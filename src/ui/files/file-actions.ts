import { toErrorData } from '../../engine/core/common/errors.ts';
import { isRunnable } from '../../notebook/cell.ts';
import { checkOnDisk, isInPlace } from '../persistence/disk-files.ts';
import { areSameFiles, renameFiles, withFileSuffix } from '../persistence/file-copies.ts';
import type { DiskFile } from '../persistence/file-database.ts';
import { groupFiles } from '../persistence/file-groups.ts';
import { addInPlace, addUserFiles, deleteFiles, describeInPlace, findFiles } from '../persistence/user-files.ts';
import {
  mentionsFile,
  refreshFiles,
  userFiles,
  withFolders,
  type ListedFile,
  type NewDiskFile,
} from '../persistence/user-files.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { DiskItem } from './disk-access.ts';
import { clashQuestion, filesToImport, type Clash, type ClashAnswer } from './file-questions.ts';
import { planImports } from './plan-imports.ts';

/** A larger file or folder is read in place: a copy would take more than a few seconds, and much of the quota. */
const MAX_COPIED_BYTES = 256 * 2 ** 20;

interface Item extends DiskItem {
  /** A download is on no disk, so it has to be copied whatever its size. */
  isDownload?: boolean;
  /** The start of its files' paths, which is left out of their names. */
  root?: string;
}

/** A file, or a folder that is one table, and what it came in. */
interface Addition {
  name: string;
  files: NewDiskFile[];
  item: Item;
  staysOnDisk: boolean;
}

async function findFreeName(name: string, taken: Set<string>): Promise<string> {
  for (let copy = 2; ; copy++) {
    const candidate = withFileSuffix(name, `_${copy}`);
    if (taken.has(candidate) || (await findFiles(candidate)).length > 0) continue;
    taken.add(candidate);
    return candidate;
  }
}

function renamed(addition: Addition, name: string): Addition {
  return { ...addition, name, files: renameFiles(addition.files, addition.name, name) };
}

/** Files from several folders can come at once under one name. The later ones are numbered. */
async function toAdditions(items: Item[]): Promise<Addition[]> {
  const additions = items.flatMap((item) => {
    const staysOnDisk = !item.isDownload && item.files.reduce((sum, { size }) => sum + size, 0) > MAX_COPIED_BYTES;
    const groups = groupFiles(
      item.files.map((content) => ({ name: content.name.slice(item.root?.length), content, isWritten: false })),
    );
    return Array.from(groups, ([name, files]) => ({ name, files, item, staysOnDisk }));
  });
  const taken = new Set(additions.map(({ name }) => name));
  const named = new Map<string, Addition>();
  for (const addition of additions) {
    const name = named.has(addition.name) ? await findFreeName(addition.name, taken) : addition.name;
    named.set(name, renamed(addition, name));
  }
  return [...named.values()];
}

/** A file that is read in place may be listed under another name than it has on the disk. Dropped again, it keeps that. */
async function underListedName(addition: Addition, inPlace: ListedFile[]): Promise<Addition> {
  const paths = new Set(addition.files.map(({ content }) => content.name));
  for (const { name, files } of inPlace.filter(({ files: [first] }) => paths.has((first.content as DiskFile).path))) {
    const candidate = renamed(addition, name);
    if (await areSameFiles(files, candidate.files)) return candidate;
  }
  return addition;
}

async function losesNothing({ name, files, staysOnDisk }: Addition, listed: Set<string>): Promise<boolean> {
  const present = await findFiles(name);
  // A cell may have written a file under the name of one of a folder's parts.
  if (present.length === 0) return !files.some((file) => listed.has(file.name));
  const problem = await checkOnDisk(name, present);
  if (problem === 'changed' || problem === 'gone') return true;
  // A file that could not be copied may not be readable once it has changed on the disk.
  return areSameFiles(present, files, { atAGlance: staysOnDisk }).catch(() => false);
}

/** Asks before anything is replaced by other contents, and gives what is to be added. */
async function resolveClashes(additions: Addition[]): Promise<Addition[]> {
  const taken = new Set(additions.map(({ name }) => name));
  const clashes: Clash[] = [];
  const listed = new Set(userFiles.get().map(({ name }) => name));
  for (const addition of additions) {
    const { name } = addition;
    if (!(await losesNothing(addition, listed))) clashes.push({ name, freeName: await findFreeName(name, taken) });
  }
  if (clashes.length === 0) return additions;
  const answer = await new Promise<ClashAnswer>((resolve) => clashQuestion.set({ clashes, answer: resolve }));
  clashQuestion.set(undefined);
  if (answer !== 'keep-both') return answer === 'replace' ? additions : [];
  const freeNames = new Map(clashes.map(({ name, freeName }) => [name, freeName]));
  return additions.map((addition) => renamed(addition, freeNames.get(addition.name) ?? addition.name));
}

function reportUnsaved(workspace: Workspace, name: string, failure: string | undefined): void {
  if (!failure) return;
  workspace.problem.set(
    `${name} could not be kept in this browser (${failure}). It can be used until the page is reloaded.`,
  );
}

/** Resolves once the files can be read, which is before their description is saved. */
export async function leaveOnDisk(
  workspace: Workspace,
  name: string,
  files: NewDiskFile[],
  handle: FileSystemHandle | undefined,
): Promise<void> {
  const present = await findFiles(name);
  const described = await describeInPlace(files, present);
  void addInPlace(name, described, handle).then((failure) => reportUnsaved(workspace, name, failure));
  const versions = new Set(present.map(({ version }) => version));
  if (described.length !== present.length || described.some(({ version }) => !versions.has(version)))
    workspace.runner.fileChanged(name);
}

/** The files can be read as soon as this is called. If the browser refuses the copy, they are left on the disk. */
async function copy(workspace: Workspace, { name, files, item }: Addition): Promise<void> {
  const before = userFiles.get();
  const saving = addUserFiles(name, files);
  workspace.runner.fileChanged(name);
  const failure = await saving;
  if (!failure || item.isDownload) return reportUnsaved(workspace, name, failure);
  const isStillListed = userFiles.get().some(({ content }) => content === files[0].content);
  if (!isStillListed) return;
  const secondFailure = await describeInPlace(files, before).then(
    (described) => addInPlace(name, described, item.handle),
    () => failure,
  );
  if (secondFailure) return reportUnsaved(workspace, name, failure);
  workspace.notice.set(`${name} could not be copied into this browser (${failure}), so it is read from your disk.`);
}

async function store(workspace: Workspace, addition: Addition): Promise<void> {
  const { name, files, item, staysOnDisk } = addition;
  if (!staysOnDisk) return void copy(workspace, addition);
  const present = await findFiles(name);
  const isKept =
    present.length > 0 && !isInPlace(present[0]) && (await areSameFiles(present, files, { atAGlance: true }));
  if (!isKept) await leaveOnDisk(workspace, name, files, item.handle);
}

/** Opens the import view for those of `names` that the notebook does not mention yet. */
function offerImports(workspace: Workspace, names: string[]): void {
  const cells = workspace.notebook.get().cells.get();
  const isNamed = (name: string | undefined): boolean =>
    name !== undefined && cells.some((cell) => isRunnable(cell) && mentionsFile(cell.source, name));
  const offered = planImports(names).filter(({ name, vertices }) => !isNamed(name) && !isNamed(vertices));
  if (offered.length > 0) filesToImport.set(offered);
}

async function add(workspace: Workspace, items: Item[], offersCells: boolean): Promise<void> {
  await refreshFiles();
  const inPlace = withFolders(userFiles.get().filter(isInPlace));
  const named = await Promise.all((await toAdditions(items)).map((addition) => underListedName(addition, inPlace)));
  const additions = await resolveClashes(named);
  for (const addition of additions) await store(workspace, addition);
  if (offersCells)
    offerImports(
      workspace,
      additions.map(({ name }) => name),
    );
}

let adding = Promise.resolve();

/** Additions take turns, so that each sees the names that those before it took. */
export function addFiles(workspace: Workspace, items: Item[], { offersCells = true } = {}): Promise<void> {
  return (adding = adding
    .then(() => add(workspace, items, offersCells))
    .catch((error: unknown) => workspace.problem.set(`Nothing was added. ${toErrorData(error).message}`)));
}

export async function removeFile(workspace: Workspace, name: string): Promise<void> {
  await deleteFiles(name);
  workspace.runner.fileChanged(name);
}
