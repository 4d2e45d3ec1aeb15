import type { Document } from '../backend.ts';
import { cloneData, copyData } from '../documents.ts';
import { ARITHMETIC_OPERATORS } from './arithmetic-operators.ts';
import { ARRAY_OPERATORS } from './array-operators.ts';
import { CONVERSION_OPERATORS } from './conversion-operators.ts';
import { DATE_OPERATORS } from './date-operators.ts';
import { fail, lookUp, UnsupportedError, wrongValue } from './errors.ts';
import { asArguments, asArray, asObject, asOperation, asText, hasOperator, isConstant } from './operands.ts';
import { checkFieldName, evaluatePath, getField, setField, splitPath, withNested } from './paths.ts';
import { declareVariables, type Expression, type ExpressionOperator, type Scope } from './scope.ts';
import { ANY, argumentList, positional } from './signatures.ts';
import { TEXT_OPERATORS } from './text-operators.ts';
import { compare, isNullish, isObject, isTruthy } from './values.ts';

function comparison(holds: (order: number) => unknown): ExpressionOperator {
  return positional(2, ([a, b]) => holds(compare(a, b)));
}

function connective(quantifier: 'every' | 'some'): ExpressionOperator {
  return (operand, compile, name) => {
    const parts = argumentList(name, operand, ANY).map((part) => compile(part));
    return (root) => parts[quantifier]((evaluate) => isTruthy(evaluate(root)));
  };
}

function fixedName(name: string, field: unknown): string {
  const key = asText(name, isObject(field) ? field.$literal : field);
  if (key === field && key.startsWith('$')) fail(`${name} needs a fixed name. Write { $literal: '${key}' }.`);
  return key;
}

/** Without a `value`, the field is removed. */
function settingField(fields: string): ExpressionOperator {
  return (operand, compile, name) => {
    const { field, input, value } = asArguments(name, operand, fields);
    const [key, object, evaluate] = [fixedName(name, field), compile(input), compile(value)];
    return (root) => {
      const given = object(root);
      return isNullish(given) ? null : withNested(asObject(name, given), [key], evaluate(root));
    };
  };
}

export const EXPRESSION_OPERATORS: Record<string, ExpressionOperator> = {
  $literal: (operand) => () => operand,
  $eq: comparison((order) => order === 0),
  $ne: comparison((order) => order !== 0),
  $gt: comparison((order) => order > 0),
  $gte: comparison((order) => order >= 0),
  $lt: comparison((order) => order < 0),
  $lte: comparison((order) => order <= 0),
  $cmp: comparison((order) => Math.sign(order)),
  $and: connective('every'),
  $or: connective('some'),
  $not: positional(1, ([value]) => !isTruthy(value)),
  $cond(operand, compile, name) {
    const fields = isObject(operand) && asArguments(name, operand, 'if then else');
    const parts = fields ? [fields.if, fields.then, fields.else] : argumentList(name, operand, 3);
    const [condition, ifTrue, ifFalse] = parts.map((part) => compile(part));
    return (root) => (isTruthy(condition(root)) ? ifTrue(root) : ifFalse(root));
  },
  $ifNull(operand, compile, name) {
    const parts = argumentList(name, operand, [2, Infinity]).map((part) => compile(part));
    return (root) => parts.reduce<unknown>((value, evaluate) => value ?? evaluate(root), null);
  },
  $switch(operand, compile, name) {
    const fields = asArguments(name, operand, 'branches default?');
    const branches = asArray(name, fields.branches)
      .map((branch) => asArguments('A branch of $switch', branch, 'case then'))
      .map((branch) => ({ applies: compile(branch.case), evaluate: compile(branch.then) }));
    if (branches.length === 0) fail('$switch needs at least one branch.');
    const otherwise =
      'default' in fields ? compile(fields.default) : () => fail('No branch of $switch applies. Give it a default.');
    return (root) => (branches.find(({ applies }) => isTruthy(applies(root)))?.evaluate ?? otherwise)(root);
  },
  $let(operand, compile, name) {
    const fields = asArguments(name, operand, 'vars in');
    const variables = declareVariables(asObject(name, fields.vars), compile);
    const evaluate = compile(fields.in, variables.scope);
    return (root) => {
      variables.bind(root);
      return evaluate(root);
    };
  },
  $getField(operand, compile, name) {
    const isShort = !isObject(operand) || hasOperator(operand);
    const { field, input } = isShort
      ? { field: operand, input: '$$CURRENT' }
      : asArguments(name, operand, 'field input');
    const key = fixedName(name, field);
    const evaluate = compile(input);
    return (root) => {
      const value = evaluate(root);
      return value === null ? null : isObject(value) ? getField(value, key) : undefined;
    };
  },
  $setField: settingField('field input value'),
  $unsetField: settingField('field input'),
  $function(operand, compile, name) {
    const { body, args, lang } = asArguments(name, operand, 'body args lang');
    if (lang !== 'js') wrongValue(`The lang of ${name}`, "'js'", lang);
    if (typeof body !== 'function') throw new UnsupportedError('text in $function', 'Give it a function.');
    const evaluate = compile(asArray(`The args of ${name}`, args));
    return (root) => copyData(body(...cloneData(evaluate(root) as unknown[])));
  },
  ...ARITHMETIC_OPERATORS,
  ...ARRAY_OPERATORS,
  ...TEXT_OPERATORS,
  ...DATE_OPERATORS,
  ...CONVERSION_OPERATORS,
};

function compileReference(reference: string, scope: Scope): Expression {
  const [name, ...rest] = (reference.startsWith('$$') ? reference.slice(2) : `CURRENT.${reference.slice(1)}`).split(
    '.',
  );
  const variable = lookUp('variable', scope, name);
  const path = rest.length > 0 ? splitPath(rest.join('.')) : [];
  return (root) => evaluatePath(variable(root), path);
}

function compileParts(spec: unknown, scope: Scope): Expression {
  if (typeof spec === 'string' && spec.startsWith('$')) return compileReference(spec, scope);
  if (Array.isArray(spec)) {
    const elements = spec.map((element) => compileExpression(element, scope));
    return (root) => elements.map((evaluate) => evaluate(root) ?? null);
  }
  if (typeof spec === 'function') fail('An expression cannot hold a function. Use operators, or $where in a filter.');
  if (!isObject(spec)) return () => spec;
  if (hasOperator(spec)) {
    const [name, operand] = asOperation('An expression', spec);
    const compile = (part: unknown, variables?: Scope): Expression =>
      compileExpression(part, variables ? { ...scope, ...variables } : scope);
    return lookUp('expression operator', EXPRESSION_OPERATORS, name)(operand, compile, name);
  }
  const fields = Object.entries(spec as Document).map(([name, part]) => {
    checkFieldName(name);
    return [name, compileExpression(part, scope)] as const;
  });
  return (root) => {
    const result: Document = {};
    for (const [name, evaluate] of fields) setField(result, name, evaluate(root));
    return result;
  };
}

/** As on the server, a constant is worked out at once, so a mistake in it is an error even with no documents. */
export function compileExpression(spec: unknown, scope: Scope): Expression {
  const evaluate = compileParts(spec, scope);
  if (!isConstant(spec)) return evaluate;
  const value = evaluate({});
  return Object.assign(() => value, { gaveDouble: evaluate.gaveDouble });
}
