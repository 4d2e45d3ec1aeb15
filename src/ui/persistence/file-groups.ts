// A folder is stored file by file, under names such as `sales/year=2024/part-00000.csv`.

/** These show that a folder is a Delta or a Hudi table, whose parts must not be read as they lie. */
export const TABLE_LOGS = ['_delta_log', '.hoodie'];

/** The name of the folder that a file is a part of, if that is one table, and otherwise its own name. */
export function folderNameOf(name: string): string {
  const steps = name.split('/');
  const last = steps.length - 1;
  const first = steps.findIndex(
    (step, i) => i > 0 && (i === last ? step.startsWith('part-') : TABLE_LOGS.includes(step) || step.indexOf('=') > 0),
  );
  return first < 0 ? name : steps.slice(0, first).join('/');
}

/** Each file by itself, and the parts of each table together. What a cell wrote never joins a folder that was added. */
export function groupFiles<F extends { name: string; isWritten: boolean }>(files: readonly F[]): Map<string, F[]> {
  const added = new Set(files.filter(({ isWritten }) => !isWritten).map(({ name }) => folderNameOf(name)));
  return Map.groupBy(files, ({ name, isWritten }) =>
    isWritten && added.has(folderNameOf(name)) ? name : folderNameOf(name),
  );
}

export function totalSize(files: readonly { content: { size: number } }[]): number {
  return files.reduce((sum, { content }) => sum + content.size, 0);
}
