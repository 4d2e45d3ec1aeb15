// oxlint-disable-next-line no-control-regex
const TERMINAL_CODE = /\x1b\[[\d;?]*[a-z]/gi;

/** Programs print these for colours and the cursor, and a page would show them as stray characters. */
export function withoutTerminalCodes(text: string): string {
  return text.replace(TERMINAL_CODE, '');
}
