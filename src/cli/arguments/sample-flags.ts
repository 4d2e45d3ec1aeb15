import { IS_FRACTION } from '../../engine/sampling/dial-setting.ts';
import type { DialPosition } from '../../notebook/sampling/dial-controller.ts';
import { UsageError, type Command, type FlagValues } from './command.ts';

export const SAMPLE_FLAGS: Command['flags'] = {
  sample: { value: 'FRACTION', description: 'Runs on a sample, such as 0.1 or 10%. What is written is kept apart.' },
  'sample-source': { value: 'NAME', description: 'The file or saved table to sample. By default the largest.' },
};

/** Undefined without `--sample`. */
export function dialPosition({ sample, 'sample-source': source }: FlagValues): DialPosition | undefined {
  if (sample === undefined && source === undefined) return undefined;
  if (sample === undefined) throw new UsageError('--sample-source needs --sample, as in --sample 0.1.');
  const text = String(sample);
  const fraction = text.endsWith('%') ? Number(text.slice(0, -1)) / 100 : Number(text);
  if (IS_FRACTION.accepts(fraction)) return { fraction, source: source?.toString() };
  throw new UsageError(`--sample must be ${IS_FRACTION.expected}, such as 0.1 or 10%, but it is "${text}".`);
}
