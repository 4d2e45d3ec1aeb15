import type { DataType } from '../../data/columns/types.ts';
import { zeroOf, type Code, type Program } from './program.ts';

// The forms that evaluate an argument only if they need it, so that `x != 0 AND 1 / x > 2` never divides by zero.

/** What a block of statements uses to give its result. It is null if they end without one. */
export interface Exit {
  with(value: string, isNull?: string): string;
  withNull: string;
}

export function block(program: Program, type: DataType, write: (exit: Exit) => string): Code {
  const [value, isNull, label] = ['v', 'n', 'b'].map((prefix) => program.freshName(prefix));
  const body = write({
    with: (result, resultIsNull = 'false') => `{ ${value} = ${result}; ${isNull} = ${resultIsNull}; break ${label}; }`,
    withNull: `break ${label};`,
  });
  return { statements: `let ${value} = ${zeroOf(type)}, ${isNull} = true; ${label}: { ${body} }`, value, isNull };
}

/** One argument that equals `decisive` decides. Failing that, any null makes the result null. */
function connective(decisive: boolean): SpecialForm {
  return (program, type, args) => {
    const code = block(program, type, (exit) => {
      const tests = args.map(
        (arg) =>
          `${arg.statements} if (!${arg.isNull} && ${decisive ? '' : '!'}${arg.value}) ${exit.with(`${decisive}`)}`,
      );
      return `${tests.join(' ')} if (!(${args.map((arg) => arg.isNull).join(' || ')})) ${exit.with(`${!decisive}`)}`;
    });
    return args.every((arg) => arg.isNull === 'false') ? { ...code, isNull: 'false' } : code;
  };
}

type SpecialForm = (program: Program, type: DataType, args: Code[]) => Code;

export const SPECIAL_FORMS: Record<string, SpecialForm> = {
  and: connective(false),
  or: connective(true),
  isnull: (_, __, [arg]) => ({ statements: arg.statements, value: `(${arg.isNull})`, isNull: 'false' }),
  isnotnull: (_, __, [arg]) => ({ statements: arg.statements, value: `(!${arg.isNull})`, isNull: 'false' }),
  $try: (program, type, [arg]) =>
    block(program, type, (exit) => `try { ${arg.statements} ${exit.with(arg.value, arg.isNull)} } catch {}`),
  coalesce: (program, type, args) =>
    block(program, type, (exit) =>
      args.map((arg) => `${arg.statements} if (!${arg.isNull}) ${exit.with(arg.value)}`).join(' '),
    ),
  case: (program, type, args) =>
    block(program, type, (exit) => {
      const give = (result: Code): string => `{ ${result.statements} ${exit.with(result.value, result.isNull)} }`;
      const isCondition = (i: number): boolean => i % 2 === 0 && i < args.length - 1;
      return args.map((arg, i) => (isCondition(i) ? `${arg.statements} if (${arg.value})` : give(arg))).join(' ');
    }),
};
