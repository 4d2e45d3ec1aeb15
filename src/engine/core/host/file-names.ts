import { KindlingError } from '../common/errors.ts';
import { isUrl } from './download.ts';

export const SAMPLES_PREFIX = 'samples/';

/** A file written under one of these names could never be read back. */
export function checkWritable(name: string): void {
  if (name.trim() !== '' && !name.startsWith(SAMPLES_PREFIX) && !isUrl(name)) return;
  throw new KindlingError(
    `"${name}" cannot be written: samples and URLs are only read. Give a file name, such as "result.csv".`,
  );
}

export function alreadyExists(name: string): KindlingError {
  return new KindlingError(`"${name}" already exists. Choose another name, or pass { mode: 'overwrite' }.`);
}
