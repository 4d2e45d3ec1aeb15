import { parseArgs } from 'node:util';
import { suggest } from '../../engine/core/common/errors.ts';

/** A mistake in how the command was called. */
export class UsageError extends Error {
  /** Masks credentials, since the message may quote a misplaced argument that is a URL with a password. */
  constructor(message: string) {
    super(message.replace(/:\/\/.*@/s, '://***@'));
  }
}

interface Flag {
  /** What its value is called in the help. A flag without one is a switch. */
  value?: string;
  isRequired?: boolean;
  /** Read the values of such a flag with `repeatedFlag`. */
  isRepeatable?: boolean;
  description: string;
}

export type FlagValues = Record<string, string | boolean | undefined>;

export interface Command {
  description: string;
  /** The names of the arguments that it needs, in order. */
  operands: string[];
  flags: Record<string, Flag>;
  /** What the arguments after `--` are called, if it takes any. They follow its operands. */
  passesOn?: string;
  /** Gives the exit code. */
  run(operands: string[], flags: FlagValues): Promise<number>;
}

function spell(name: string, { value }: Flag): string {
  return value ? `--${name} ${value}` : `--${name}`;
}

export function helpFor(name: string, { description, operands, flags, passesOn }: Command): string {
  const entries = Object.entries(flags).map(([flag, about]) => [spell(flag, about), about.description]);
  const width = Math.max(...entries.map(([spelling]) => spelling.length));
  const usage = Object.entries(flags).map(([flag, about]) =>
    about.isRequired ? spell(flag, about) : `[${spell(flag, about)}]`,
  );
  return [
    ['kindling', name, ...operands, ...usage, ...(passesOn ? [`[-- ${passesOn}]`] : [])].join(' '),
    `  ${description}`,
    ...entries.map(([spelling, text]) => `    ${spelling.padEnd(width)}  ${text}`),
  ].join('\n');
}

export function parseCommandLine(name: string, command: Command, args: string[]): Parameters<Command['run']> {
  const options = Object.fromEntries(
    Object.entries(command.flags).map(([flag, { value, isRepeatable = false }]) => [
      flag,
      { type: value ? 'string' : 'boolean', multiple: isRepeatable } as const,
    ]),
  );
  const end = command.passesOn && args.includes('--') ? args.indexOf('--') : args.length;
  // Strict parsing would refuse the same mistakes, but suggest nothing.
  const { values, positionals, tokens } = parseArgs({ args: args.slice(0, end), options, strict: false, tokens: true });
  for (const token of tokens) {
    if (token.kind !== 'option') continue;
    if (!Object.hasOwn(command.flags, token.name)) {
      const known = Object.keys(command.flags).map((flag) => `--${flag}`);
      throw new UsageError(`kindling ${name} has no option "${token.rawName}". ${suggest(token.rawName, known)}`);
    }
    const flag = command.flags[token.name];
    if ((flag.value === undefined) !== (token.value === undefined)) {
      throw new UsageError(
        `${token.rawName} ${flag.value ? 'needs a' : 'takes no'} value: write ${spell(token.name, flag)}.`,
      );
    }
  }
  const [missing, extra] = [command.operands[positionals.length], positionals[command.operands.length]];
  if (missing) throw new UsageError(`kindling ${name} needs ${missing}.`);
  if (extra !== undefined) throw new UsageError(`kindling ${name} does not expect "${extra}".`);
  const missingFlag = Object.entries(command.flags).find(([flag, { isRequired }]) => isRequired && !values[flag]);
  if (missingFlag) throw new UsageError(`kindling ${name} needs ${spell(...missingFlag)}.`);
  return [[...positionals, ...args.slice(end + 1)], values as FlagValues];
}

export function repeatedFlag(flags: FlagValues, name: string): string[] {
  return [flags[name] ?? []].flat().map(String);
}

export function integerFlag(flags: FlagValues, name: string, min: number, max: number): number | undefined {
  const text = flags[name];
  if (text === undefined) return undefined;
  if (/^\d+$/.test(String(text)) && Number(text) >= min && Number(text) <= max) return Number(text);
  throw new UsageError(`--${name} must be a whole number from ${min} to ${max}, but it is "${text}".`);
}

export function choiceFlag<T extends string>(flags: FlagValues, name: string, choices: readonly T[]): T | undefined {
  const text = flags[name];
  if (text === undefined || choices.includes(text as T)) return text as T | undefined;
  throw new UsageError(`--${name} cannot be "${text}". ${suggest(String(text), choices)}`);
}
