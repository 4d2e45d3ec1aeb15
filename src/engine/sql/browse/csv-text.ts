/** Without it, Excel reads the file in the computer's old encoding. */
const BYTE_ORDER_MARK = '\uFEFF';

/** All text is quoted, which is how the guard against formulas tells it from a negative number. */
export function csvText(text: string): string {
  return `"${text.replaceAll('"', '""')}"`;
}

export function csvLine(fields: string[]): string {
  return `${fields.join(',')}\r\n`;
}

export function csvHeading(columns: readonly { name: string }[]): string {
  return BYTE_ORDER_MARK + csvLine(columns.map(({ name }) => csvText(name)));
}
