import { inspect } from 'node-inspect-extracted';
import { suggest, toErrorData, type ErrorData } from '../../engine/core/common/errors.ts';
import { resources, type Resource } from './protocol.ts';

const UNKNOWN_NAME = /^([\p{ID_Continue}$]+) is not defined\.?/u;

/** A name this short is close to almost any other, so it gets no suggestion. */
const MAX_UNSUGGESTED_CHARACTERS = 2;

export interface KnownNames {
  visible: string[];
  definedBelow: Resource[];
}

/** Whatever a cell threw, as an error that can be shown, with a hint for an undefined name. */
export function explainThrown(thrown: unknown, knownNames: KnownNames): ErrorData {
  const error = toErrorData(thrown instanceof Error || typeof thrown === 'string' ? thrown : inspect(thrown));
  const [found, name] = (error.name === 'ReferenceError' && UNKNOWN_NAME.exec(error.message)) || [];
  if (!found) return error;
  return {
    ...error,
    message: `${name} is not defined. ${hintFor(name, knownNames)}`.trim() + error.message.slice(found.length),
  };
}

function hintFor(name: string, { visible, definedBelow }: KnownNames): string {
  // If the running cell can see the name, the error came from a function defined in a cell above the name's.
  if (definedBelow.includes(resources.name(name)) || visible.includes(name)) {
    return 'A cell below defines it, but a cell sees only what is above it. Move that cell up.';
  }
  const suggestion = suggest(name, [...visible, 'console', 'Math', 'JSON', 'Object', 'Array', 'Number', 'Promise']);
  return name.length > MAX_UNSUGGESTED_CHARACTERS && suggestion.startsWith('Did you mean') ? suggestion : '';
}
