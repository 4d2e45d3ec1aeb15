import { contentOf } from '../persistence/disk-files.ts';
import type { ListedFile } from '../persistence/user-files.ts';

/** A zip file that unpacks to the folder, as Spark would have written it. */
export async function zipFolder({ name, files }: ListedFile): Promise<Blob> {
  const { BlobReader, BlobWriter, ZipWriter } = await import('../common/zip.ts');
  // Large parts are mostly compressed already, and storing them goes at the speed of the disk.
  const zip = new ZipWriter(new BlobWriter('application/zip'), { level: 0 });
  const above = name.lastIndexOf('/') + 1;
  for (const file of files) await zip.add(file.name.slice(above), new BlobReader(await contentOf(file)));
  if (files[0].isWritten) await zip.add(`${name.slice(above)}/_SUCCESS`, new BlobReader(new Blob()));
  return zip.close();
}
