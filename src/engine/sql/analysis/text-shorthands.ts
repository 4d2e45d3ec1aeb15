import { BINARY, INT, NULL, STRING } from '../../data/columns/data-types.ts';
import { boundText, constant, type Bound } from '../bound.ts';
import { CallOptions, constantText } from '../functions/constants.ts';
import { schemaOfCsv } from '../functions/csv.ts';
import { canCastImplicitly } from '../functions/definition.ts';
import { entry, type Family } from '../functions/entry.ts';
import { schemaOfJson } from '../functions/json-reading.ts';
import { errorAt, placeError, type Place } from '../syntax/place.ts';
import { apply, castTo, mismatch } from './typing.ts';

type Write = (args: Bound[], place?: Place) => Bound;

/** The result is a constant, so that `from_json` and `from_csv` can take it. */
function inferring(name: string, infer: (text: string, options: CallOptions) => string): Write {
  return ([sample, given], place) => {
    const text = constantText(sample);
    if (text === undefined)
      throw errorAt(place, `${name} needs constant text, but it was given ${boundText(sample)}. Give it one example.`);
    try {
      const options = new CallOptions(name, given);
      const schema = infer(text, options);
      options.refuseOthers();
      return constant(schema, STRING);
    } catch (error) {
      throw placeError(error, place);
    }
  };
}

const decode: Write = ([value, ...rest], place) => {
  if (rest.length === 1) return apply('$decode', [value, ...rest], place);
  const branches = rest.map((arg, i) => (i % 2 === 0 && i < rest.length - 1 ? apply('<=>', [value, arg], place) : arg));
  // Spark's default result is a null of type string, which takes part in the result's type.
  return apply('case', rest.length % 2 === 0 ? [...branches, constant(null, STRING)] : branches, place);
};

/** As a CASE, so that only the chosen argument is evaluated. */
const elt: Write = (args, place) => {
  const [position, ...choices] = args;
  const type = choices.every((choice) => choice.type.kind === 'binary') ? BINARY : STRING;
  if (!args.every((arg, i) => canCastImplicitly(arg.type, i === 0 ? INT : type))) throw mismatch('elt', args, place);
  const index = castTo(position, INT, place);
  const branches = choices.flatMap((choice, i) => [apply('=', [index, constant(i + 1, INT)]), castTo(choice, type)]);
  return apply('case', [...branches, apply('$no_choice', [index, constant(choices.length, INT)], place)]);
};

const assertTrue: Write = ([condition, message], place) => {
  const text = message ?? constant(`The assertion ${boundText(condition)} does not hold.`, STRING);
  return apply('case', [condition, constant(null, NULL), apply('raise_error', [text], place)], place);
};

export const TEXT_SHORTHANDS: Family<Write> = {
  schema_of_json: entry(
    'example: string, options?: options',
    'The schema of a JSON text, as `from_json` takes it.',
    inferring('schema_of_json', schemaOfJson),
  ),
  schema_of_csv: entry(
    'example: string, options?: options',
    'The schema of a record of CSV, as `from_csv` takes it.',
    inferring('schema_of_csv', schemaOfCsv),
  ),
  decode: entry(
    'column, charset: value, ...results: value',
    'Bytes as text, by a character set. With more arguments, the result that follows the first equal value, or else an odd last one.',
    decode,
  ),
  elt: entry('position, first, ...others', 'The text at this position among the others, counting from 1.', elt),
  assert_true: entry(
    'condition, message?: string',
    'Null where the condition holds, and elsewhere an error.',
    assertTrue,
  ),
};
