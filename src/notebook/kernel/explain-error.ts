import { distance } from 'fastest-levenshtein';
import { inspect } from 'node-inspect-extracted';
import { F } from '../../api/dataframe/functions/index.ts';
import { explainGlobal } from '../../api/guard/explain-name.ts';
import { suggest, toErrorData, type ErrorData } from '../../engine/core/common/errors.ts';
import { resources, type Resource } from './protocol.ts';

const UNKNOWN_NAME = /^([\p{ID_Continue}$]+) is not defined\.?/u;
/** Spark constructs `ALS`, `Graph` and others, which are objects here. */
const NOT_A_CLASS = /^([A-Z]\w+) is not a (?:constructor|function)$/;

/** A name this short is close to almost any other, so it gets no suggestion. */
const MAX_UNSUGGESTED_CHARACTERS = 2;

export interface KnownNames {
  visible: string[];
  definedBelow: Resource[];
}

/** Whatever a cell threw, as an error that can be shown, with a hint for an undefined name. */
export function explainThrown(thrown: unknown, knownNames: KnownNames): ErrorData {
  const error = toErrorData(thrown instanceof Error || typeof thrown === 'string' ? thrown : inspect(thrown));
  const [, misused] = (error.name === 'TypeError' && NOT_A_CLASS.exec(error.message)) || [];
  const advice = misused && explainGlobal(misused, []);
  if (advice) return { ...error, message: `${error.message}. ${advice}` };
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
  const isNear = name.length > MAX_UNSUGGESTED_CHARACTERS && suggestion.startsWith('Did you mean');
  const inSpark = explainGlobal(name, Object.keys(F));
  if (inSpark === undefined) return isNear ? suggestion : '';
  // A function such as `count` or `user` may as well be a slip for one of the notebook's variables.
  const variable = visible.find((candidate) => distance(name, candidate) === 1);
  return variable ? `Did you mean "${variable}"? ${inSpark}` : inSpark;
}
