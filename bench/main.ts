import { readdirSync } from 'node:fs';
import { arch, availableParallelism } from 'node:os';
import type { Row, Suite } from './harness/suite.ts';

const SUITES_FOLDER = new URL('suites/', import.meta.url);

function formatCell(value: Row[string]): string {
  if (typeof value !== 'number' || Number.isInteger(value)) return String(value ?? '');
  return Math.abs(value) >= 100 ? value.toFixed(0) : value.toPrecision(3);
}

function markdownTable(rows: Row[]): string {
  const columns = [...new Set(rows.flatMap((row) => Object.keys(row)))];
  const lines = [columns, columns.map(() => '---'), ...rows.map((row) => columns.map((name) => formatCell(row[name])))];
  return lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

const cases = new Map<string, Suite[string]>();
for (const file of readdirSync(SUITES_FOLDER)) {
  const suite: { cases: Suite } = await import(new URL(file, SUITES_FOLDER).href);
  for (const [name, run] of Object.entries(suite.cases)) cases.set(`${file.replace(/\.ts$/, '')}/${name}`, run);
}

const wanted = process.argv.slice(2);
const matches = (name: string, pattern: string): boolean => name === pattern || name.startsWith(`${pattern}/`);
const unknown = wanted.find((pattern) => ![...cases.keys()].some((name) => matches(name, pattern)));
if (unknown) throw new Error(`There is no benchmark "${unknown}". Choose from ${[...cases.keys()].join(', ')}.`);

console.log(`${availableParallelism()} cores, ${arch()}`);
for (const [name, run] of cases) {
  if (wanted.length > 0 && !wanted.some((pattern) => matches(name, pattern))) continue;
  console.log(`\n### ${name}\n`);
  try {
    console.log(markdownTable(await run()));
  } catch (error) {
    // The other cases take long enough to be worth finishing.
    console.error(error);
    process.exitCode = 1;
  }
}
