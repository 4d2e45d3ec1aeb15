const QUOTE = 34;
const APOSTROPHE = Uint8Array.of(39);
const FORMULA_STARTS = new Set(new TextEncoder().encode('=+-@\t\r'));

export interface Guarded {
  content: Blob;
  formulas: number;
}

/**
 * A copy of a CSV file with an apostrophe before each value that a spreadsheet would run as a formula. It works only on
 * files from Kindling's own writer, which quotes such text and so distinguishes it from a negative number.
 */
export async function guardFormulas(csv: Blob): Promise<Guarded> {
  const chunks: Blob[] = [];
  let formulas = 0;
  let isQuoted = false;
  let previous = 0;
  let isFieldStart = false;
  const reader = csv.stream().getReader();
  for (let step = await reader.read(); !step.done; step = await reader.read()) {
    const bytes = step.value;
    const parts: BlobPart[] = [];
    let copied = 0;
    for (let i = 0; i < bytes.length; i++) {
      if (isFieldStart && FORMULA_STARTS.has(bytes[i])) {
        parts.push(bytes.subarray(copied, i), APOSTROPHE);
        copied = i;
        formulas++;
      }
      if (bytes[i] === QUOTE) isQuoted = !isQuoted;
      isFieldStart = bytes[i] === QUOTE && isQuoted && previous !== QUOTE;
      previous = bytes[i];
    }
    chunks.push(new Blob([...parts, bytes.subarray(copied)]));
  }
  return { content: new Blob(chunks, { type: 'text/csv' }), formulas };
}
