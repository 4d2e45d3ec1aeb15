// Casts to binary.
import { safe, type CastRule } from './conversion.ts';

const encoder = new TextEncoder();

export const binaryCast: CastRule = (from, to) =>
  from.kind === 'string' && to.kind === 'binary' ? safe((text: string) => encoder.encode(text)) : undefined;
