import { inspect } from 'node-inspect-extracted';
import { suggest, toErrorData, type ErrorData } from '../../engine/core/common/errors.ts';
import { resources, type Resource } from './protocol.ts';

const UNKNOWN_NAME = /^([\p{ID_Continue}$]+) is not defined\.?/u;

/** Any name is near one this short. */
const LONGEST_UNGUESSABLE_NAME = 2;

export interface NamesAround {
  visible: string[];
  definedBelow: Resource[];
}

/** Whatever a cell threw, as an error fit to show. */
export function explainThrown(thrown: unknown, around: NamesAround): ErrorData {
  const error = toErrorData(thrown instanceof Error || typeof thrown === 'string' ? thrown : inspect(thrown));
  const [found, name] = (error.name === 'ReferenceError' && UNKNOWN_NAME.exec(error.message)) || [];
  if (!found) return error;
  return {
    ...error,
    message: `${name} is not defined. ${hintFor(name, around)}`.trim() + error.message.slice(found.length),
  };
}

function hintFor(name: string, { visible, definedBelow }: NamesAround): string {
  // A name that the running cell sees can be unknown only to a function from further up.
  if (definedBelow.includes(resources.name(name)) || visible.includes(name)) {
    return 'A cell below defines it, but a cell sees only what is above it. Move that cell up.';
  }
  const suggestion = suggest(name, [...visible, 'console', 'Math', 'JSON', 'Object', 'Array', 'Number', 'Promise']);
  return name.length > LONGEST_UNGUESSABLE_NAME && suggestion.startsWith('Did you mean') ? suggestion : '';
}
