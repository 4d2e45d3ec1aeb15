// A folder of part files, as Spark writes, is kept part by part, under names such as `best.csv/part-00000.csv`.
import type { UserFile } from '../persistence/user-files.ts';

/** The name under which a file is read: that of its folder, if it is a part. */
export function tableNameOf(name: string): string {
  return /^(.+)\/part-[^/]+$/.exec(name)?.[1] ?? name;
}

export function partsOf(folder: string, files: readonly UserFile[]): UserFile[] {
  return files.filter(({ name, isWritten }) => !isWritten && name !== folder && tableNameOf(name) === folder);
}

/** The files as the user knows them: each folder once, with its parts. */
export function withFolders(files: readonly UserFile[]): (UserFile & { parts?: number })[] {
  const groups = Map.groupBy(files, ({ name, isWritten }) => (isWritten ? name : tableNameOf(name)));
  return Array.from(groups, ([name, parts]) => {
    if (parts[0].name === name) return parts[0];
    const unsaved = parts.find((part) => part.unsaved)?.unsaved;
    return { ...parts[0], name, unsaved, content: new Blob(parts.map(({ content }) => content)), parts: parts.length };
  });
}
