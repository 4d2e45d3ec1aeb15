import { KindlingError } from '../common/errors.ts';
import type { ReadFile } from './host.ts';

export const readBrowserFile: ReadFile = async ({ name, content }, start, end) => {
  try {
    return new Uint8Array(await (content as Blob).slice(start, end).arrayBuffer());
  } catch {
    throw new KindlingError(`"${name}" can no longer be read: it was changed or removed. Add it again.`);
  }
};
