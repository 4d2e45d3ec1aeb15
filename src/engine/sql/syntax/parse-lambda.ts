import { replaceAll } from '../../core/common/nested-values.ts';
import { STRING } from '../../data/columns/data-types.ts';
import { call, literal, type Expression, type ExpressionOf } from './ast.ts';
import { errorAt } from './place.ts';
import type { TokenReader } from './tokens.ts';

/** Whether `x ->` or `(x, y) ->` comes next. */
export function seesLambda(reader: TokenReader): boolean {
  if (!reader.sees('(')) return reader.keyword(1) === '->';
  let ahead = 2;
  while (reader.keyword(ahead) === ',') ahead += 2;
  return reader.keyword(ahead) === ')' && reader.keyword(ahead + 1) === '->';
}

function isColumn(part: object): part is ExpressionOf<'column'> {
  return (part as Expression).kind === 'column';
}

/** In the body, a parameter hides a column or a table of its name. An inner lambda has already claimed its own. */
export function parseLambda(reader: TokenReader, parseBody: (reader: TokenReader) => Expression): Expression {
  const { place } = reader;
  const written = reader.sees('(') ? reader.namesInParentheses() : [reader.name('a parameter')];
  const parameters = written.map((name) => name.toLowerCase());
  if (new Set(parameters).size < parameters.length)
    throw errorAt(place, `The parameters of a lambda need different names, but they are ${written.join(', ')}.`);
  reader.expect('->');
  const body = replaceAll(parseBody(reader), isColumn, (column) => {
    const [name, ...fields] = column.path;
    if (!parameters.includes(name.toLowerCase())) return column;
    return fields.reduce<Expression>((holder, field) => call('[]', [holder, literal(field, STRING)], column.place), {
      kind: 'variable',
      name: name.toLowerCase(),
      place: column.place,
    });
  }) as Expression;
  return { kind: 'lambda', parameters, body, place };
}
