// Lints all Python with Ruff, and checks its format. With --write it formats, and mends what Ruff can.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PositionEncoding, Workspace, type Diagnostic } from '@astral-sh/ruff-wasm-nodejs';

const FOLDERS = ['src', 'bench', 'tests', 'tooling'];

/** Programs for tests are written as people write them, for a notebook that has these names in scope. */
const TEST_SETTINGS = {
  builtins: ['spark', 'sc', 'display'],
  rules: ['E', 'F', 'W'],
  ignore: ['E402', 'E501', 'E731', 'F403', 'F405'],
};
/** `Any` is what crosses from the kernel, and PySpark's signatures have mutable defaults and calls in them. */
const SOURCE_SETTINGS = {
  builtins: [],
  rules: ['E', 'F', 'W', 'I', 'B', 'UP', 'ANN', 'C4', 'PIE'],
  ignore: ['ANN401', 'B008'],
};

/** The rules whose fixes change no behaviour. */
const MENDED = new Set(['I001', 'UP037']);

function workspaceFor({ builtins, rules, ignore }: typeof TEST_SETTINGS): Workspace {
  const isort = { 'known-first-party': ['_kindling', 'kindling', 'pyspark'] };
  const settings = { builtins, 'line-length': 120, 'target-version': 'py311', lint: { select: rules, ignore, isort } };
  return new Workspace(settings, PositionEncoding.Utf16);
}

function offsetOf(text: string, { row, column }: Diagnostic['start_location']): number {
  return text.split('\n', row - 1).reduce((offset, line) => offset + line.length + 1, column - 1);
}

function mended(workspace: Workspace, text: string): string {
  const found: Diagnostic[] = workspace.check(text);
  const edit = found.find(({ code, fix }) => MENDED.has(code ?? '') && fix?.edits.length === 1)?.fix?.edits[0];
  if (!edit) return workspace.format(text);
  const [start, end] = [offsetOf(text, edit.location), offsetOf(text, edit.end_location)];
  return mended(workspace, text.slice(0, start) + (edit.content ?? '') + text.slice(end));
}

function problemsIn(path: string, workspace: Workspace): string[] {
  let text = readFileSync(path, 'utf8');
  const parses = workspace.check(text).every(({ code }: Diagnostic) => code !== 'invalid-syntax');
  const tidy = parses ? mended(workspace, text) : text;
  if (tidy !== text && process.argv.includes('--write')) writeFileSync(path, (text = tidy));
  const found: Diagnostic[] = workspace.check(text);
  return [
    ...found.map(
      ({ code, message, start_location: { row, column } }) => `${path}:${row}:${column}: ${code} ${message}`,
    ),
    ...(tidy === text ? [] : [`${path}: not formatted. Run npm run format.`]),
  ];
}

const problems = FOLDERS.flatMap((folder) => {
  const workspace = workspaceFor(folder === 'tests' ? TEST_SETTINGS : SOURCE_SETTINGS);
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => /\.pyi?$/.test(name));
  return names.flatMap((name) => problemsIn(join(folder, name), workspace));
});
for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
