import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { WORKERS_FOLDER } from './spark.ts';

const CLI = fileURLToPath(new URL('cli.js', WORKERS_FOLDER));

/** Starts the built `kindling` in a folder. */
export function startCli(folder: string, args: string[], nodeArgs: string[] = []) {
  const child = spawn(process.execPath, [...nodeArgs, CLI, ...args], { cwd: folder });
  const exited = once(child, 'exit');
  const result = async () => {
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), exited]);
    return { stdout, stderr, code };
  };
  return { child, exited, result };
}

/** Starts `kindling run` on a notebook of one cell. */
export function startCell(folder: string, source: string, ...flags: string[]) {
  writeFileSync(join(folder, 'book.md'), `\`\`\`ts\n${source}\n\`\`\`\n`);
  return startCli(folder, ['run', 'book.md', '--executors', '1', ...flags]);
}
