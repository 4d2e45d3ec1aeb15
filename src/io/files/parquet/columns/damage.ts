import { KindlingError } from '../../../../engine/core/common/errors.ts';
import { fileError, Unreadable } from '../../input/errors.ts';
import type { Source } from '../../input/source.ts';

/** Anything that goes wrong in decoding, such as a read past the end of a page, means that the file is damaged. */
export async function inParquet<T>(source: Source, column: string | undefined, read: () => Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof KindlingError) throw error;
    const subject = column === undefined ? '' : `column "${column}" `;
    if (error instanceof Unreadable) throw fileError(source.name, subject + error.message);
    const cause =
      error instanceof RangeError || error instanceof TypeError ? 'it is malformed' : (error as Error).message;
    throw fileError(source.name, `${subject || 'this Parquet file '}is damaged (${cause}). Export it again.`);
  }
}
