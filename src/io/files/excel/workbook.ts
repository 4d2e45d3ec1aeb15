// Opens a workbook with the library, and chooses a sheet. The libraries are loaded only here, when they are needed.
import type { Sheet } from 'hucre/xlsx';
import { formatBytes } from '../../../engine/core/common/format.ts';
import { excerpt, Unreadable } from '../input/errors.ts';

/** The limit for a workbook's unpacked contents, which one executor reads into its own heap. */
export const MAX_WORKBOOK_BYTES = 128 * 2 ** 20;

export const TOO_LARGE = `the limit for a workbook is ${formatBytes(MAX_WORKBOOK_BYTES)}. Save the sheet as CSV, which has none.`;

export interface Workbook {
  bytes: Uint8Array;
  sheets: { name: string; isHidden: boolean }[];
  /** Whether days count from 1904, as in old workbooks from a Mac, and not from 1900. */
  is1904: boolean;
}

function damaged(error: unknown): Unreadable {
  const { message } = error as Error;
  if (/spans .* limit/.test(message)) {
    return new Unreadable(
      'a sheet spans more than the limit of 20 million cells, counting empty ones. Delete the rows and columns beyond the table, or save it as CSV.',
    );
  }
  return new Unreadable(`this workbook is damaged or cut short (${message}). Open it in Excel and save it again.`);
}

/** Looks at the archive's directory alone, so that a refusal is quick. */
async function checkContents(bytes: Uint8Array): Promise<void> {
  const { Uint8ArrayReader, ZipReader } = await import('@zip.js/zip.js/lib/zip-core-native.js');
  const entries = await new ZipReader(new Uint8ArrayReader(bytes)).getEntries().catch((error: unknown) => {
    throw damaged(error);
  });
  const has = (name: RegExp): boolean => entries.some(({ filename }) => name.test(filename));
  if (has(/^xl\/workbook\.bin$/))
    throw new Unreadable('this is a binary Excel workbook (.xlsb). Save it as .xlsx, or the sheet as CSV.');
  if (has(/^(word|ppt)\//)) throw new Unreadable('this is a Word or PowerPoint document, not a data file.');
  const size = entries.reduce((total, { uncompressedSize }) => total + uncompressedSize, 0);
  if (size > MAX_WORKBOOK_BYTES) throw new Unreadable(`it unpacks to ${formatBytes(size)}, and ${TOO_LARGE}`);
}

export async function openWorkbook(bytes: Uint8Array): Promise<Workbook> {
  await checkContents(bytes);
  const { readXlsx } = await import('hucre/xlsx');
  const sheets: Workbook['sheets'] = [];
  const { dateSystem } = await readXlsx(bytes, {
    sheets({ name, hidden, veryHidden }) {
      sheets.push({ name, isHidden: hidden === true || veryHidden === true });
      return false;
    },
  }).catch((error: unknown) => {
    throw damaged(error);
  });
  return { bytes, sheets, is1904: dateSystem === '1904' };
}

/** Those of the named sheets that hold anything. Dates count from 1904, which is the one way that loses no number. */
async function readFilledSheets({ bytes }: Workbook, names: string[]): Promise<Sheet[]> {
  const { readXlsx } = await import('hucre/xlsx');
  while (names.length > 0) {
    try {
      const { sheets } = await readXlsx(bytes, { sheets: names, readStyles: true, dateSystem: '1904' });
      return sheets.filter(
        ({ rows, cells }) =>
          rows.some((row) => row.some((value) => value !== null && value !== '')) ||
          cells?.values().some(({ formula }) => formula !== undefined),
      );
    } catch (error) {
      // This is how the library reports a sheet that is only a chart.
      const chart = /missing worksheet file for sheet "(.*)"$/s.exec((error as Error).message)?.[1];
      if (chart === undefined) throw damaged(error);
      names = names.filter((name) => name !== chart);
    }
  }
  return [];
}

function listNames(sheets: { name: string }[]): string {
  return sheets.map(({ name }) => excerpt(name)).join(', ');
}

/** As in Excel, letter case does not tell sheets apart. Nor does a space at the end, which nobody can see. */
function findSheet({ sheets }: Workbook, choice: string | number): string {
  const loosely = (name: string): string => name.trim().toLowerCase();
  const found =
    typeof choice === 'number'
      ? sheets.at(choice)
      : (sheets.find(({ name }) => name === choice) ?? sheets.find(({ name }) => loosely(name) === loosely(choice)));
  if (found) return found.name;
  const wanted = typeof choice === 'number' ? `${choice}, counting from 0` : excerpt(choice);
  throw new Unreadable(`there is no sheet ${wanted}. Its sheets are ${listNames(sheets)}.`);
}

/** The chosen sheet, or else the first visible one with data. `warnings` learns of any others that could be meant. */
export async function readSheet(
  workbook: Workbook,
  choice: string | number | undefined,
  warnings: string[],
): Promise<Sheet> {
  const visible = workbook.sheets.filter(({ isHidden }) => !isHidden);
  const names = choice === undefined ? visible.map(({ name }) => name) : [findSheet(workbook, choice)];
  const [sheet, ...others] = await readFilledSheets(workbook, names);
  if (!sheet) {
    const empty = choice === undefined ? 'no visible sheet has data' : `the sheet ${excerpt(names[0])} is empty`;
    throw new Unreadable(`${empty}. The option sheet chooses among ${listNames(workbook.sheets)}.`);
  }
  if (others.length > 0) {
    warnings.push(
      `this is the first sheet with data, and there is also ${listNames(others)}. Choose one, as in { sheet: ${JSON.stringify(others[0].name)} }.`,
    );
  }
  return sheet;
}
