export const INDEX_PATH = 'kindling-backup.json';
export const BACKUP_PREFIX = 'kindling-backup-';

/** A zip file, or the folder that it unpacks to, which is what Safari leaves of a download. */
export type Backup = File | { name: string; files: File[] };

async function isBackupZip(file: File): Promise<boolean> {
  if (!/\.zip$/i.test(file.name)) return false;
  // One that is damaged is still known by its name, and is then told to be damaged.
  if (file.name.startsWith(BACKUP_PREFIX)) return true;
  try {
    const { BlobReader, ZipReader } = await import('../../common/zip.ts');
    return (await new ZipReader(new BlobReader(file)).getEntries()).some(({ filename }) => filename === INDEX_PATH);
  } catch {
    return false;
  }
}

/** Sets the backups apart from the other files that were dropped or chosen. */
export async function findBackups(files: File[]): Promise<{ backups: Backup[]; others: File[] }> {
  const folders = files
    .filter(({ name }) => name.endsWith(`/${INDEX_PATH}`))
    .map(({ name }) => ({ name: name.slice(0, name.lastIndexOf('/')), files: [] as File[] }));
  const [zips, others]: File[][] = [[], []];
  for (const file of files) {
    const folder = folders.find(({ name }) => file.name.startsWith(`${name}/`));
    (folder?.files ?? ((await isBackupZip(file)) ? zips : others)).push(file);
  }
  return { backups: [...zips, ...folders], others };
}
