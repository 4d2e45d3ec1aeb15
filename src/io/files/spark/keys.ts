import type { Job } from '../../../engine/core/driver/job.ts';
import { DOUBLE, isNumeric } from '../../../engine/data/columns/data-types.ts';
import type { Schema } from '../../../engine/data/columns/types.ts';
import { isSameName, keyColumnsOf, type KeyColumn } from '../folders/key-columns.ts';
import { inferKeyType } from '../folders/key-types.ts';
import type { Input } from '../input/open.ts';

function withoutPadding(text: string): string {
  return /^[+-]?\d+$/.test(text) ? String(BigInt(text)) : text;
}

/** The columns of `key=value` folders. Unlike Kindling's own readers, Spark takes ids and codes for numbers too. */
export function sparkKeyColumns(job: Job, input: Input, schema: Schema | undefined, timeZone?: string): KeyColumn[] {
  const fields = input.parts[0].keys.map(({ name }, position) => {
    const declared = schema?.find((field) => isSameName(field.name, name));
    if (declared) return declared;
    const texts = [...new Set(input.parts.flatMap(({ keys }) => keys[position].text ?? []))];
    const isFractional = texts.some((text) => text.includes('.'));
    const type =
      isFractional && texts.every((text) => /^[+-]?\d*\.?\d+$/.test(text))
        ? DOUBLE
        : inferKeyType('', texts.map(withoutPadding));
    const padded = isNumeric(type) && texts.find((text) => /^0\d\d/.test(text));
    if (padded)
      job.notifyOnce(
        `${input.name}: as in Spark, ${name}=${padded} is read as a number. To keep it as text, give a schema.`,
      );
    return { name, type };
  });
  return keyColumnsOf(input, { schema: { fields, isComplete: false }, timeZone });
}
