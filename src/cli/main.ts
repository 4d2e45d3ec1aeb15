#!/usr/bin/env node
import { version } from '../../package.json';
import { KindlingError, suggest } from '../engine/core/common/errors.ts';
import { helpFor, parseCommandLine, UsageError, type Command } from './arguments/command.ts';
import { blankCommand } from './commands/blank.ts';
import { exportCommand } from './commands/export.ts';
import { packagesCommand } from './commands/packages.ts';
import { runCommand } from './commands/run.ts';
import { serveCommand } from './commands/serve.ts';
import { submitCommand } from './commands/submit.ts';
import { handleSignals } from './process/signals.ts';

const COMMANDS = new Map<string, Command>([
  ['serve', serveCommand],
  ['run', runCommand],
  ['blank', blankCommand],
  ['export', exportCommand],
  ['submit', submitCommand],
  ['packages', packagesCommand],
]);

const HELP = [
  "Kindling: Spark's way of computing, in a browser tab.",
  ...[...COMMANDS].map(([name, command]) => helpFor(name, command)),
  'kindling --help\nkindling --version',
].join('\n\n');

function print(text: string): number {
  console.log(text);
  return 0;
}

async function dispatch([name, ...args]: string[]): Promise<number> {
  const isHelp = (argument: string): boolean => argument === '--help' || argument === '-h';
  if (name === undefined || name === 'help' || isHelp(name)) return print(HELP);
  if (name === '--version' || name === '-v') return print(version);
  const command = COMMANDS.get(name);
  if (!command) {
    const hint = /\.(md|ipynb|py)$/.test(name)
      ? `To run it: kindling run ${name}`
      : suggest(name, [...COMMANDS.keys()]);
    throw new UsageError(`There is no command "${name}". ${hint}`);
  }
  const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  return own.some(isHelp) ? print(helpFor(name, command)) : command.run(...parseCommandLine(name, command, args));
}

function report(error: unknown): number {
  if (error instanceof UsageError) {
    console.error(`${error.message}\nSee kindling --help.`);
    return 2;
  }
  console.error(error instanceof KindlingError ? error.message : error);
  return 1;
}

handleSignals();
const exitCode = await dispatch(process.argv.slice(2)).catch(report);
// `exit` would drop what a slow reader of a pipe has not taken yet.
await Promise.all(
  [process.stdout, process.stderr].map((stream) => new Promise((resolve) => stream.write('', resolve))),
);
process.exit(exitCode);
