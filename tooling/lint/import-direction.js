// An Oxlint plugin that holds every import in src, of types too, to the order in layers.js.
import { dirname, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { LAYERS, MUTUAL_FOLDERS, OWN_FILES } from './layers.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/**
 * The folders from the repository's root down to a file.
 * @param {string} file
 * @returns {string[]}
 */
function foldersOf(file) {
  return relative(ROOT, dirname(file)).split(sep);
}

/**
 * Why the one file may not import the other, if it may not.
 * @param {string} importer
 * @param {string} imported
 * @returns {string | undefined}
 */
function findViolation(importer, imported) {
  const [from, to] = [foldersOf(importer), foldersOf(imported)];
  if (from[0] !== 'src' || from.join() === to.join()) return undefined;
  // A file in the root, such as package.json, lies in no folder.
  if (to[0] !== 'src') return to[0] ? `src may not import ${to[0]}.` : undefined;

  let depth = 0;
  while (from[depth] === to[depth]) depth++;
  const parent = from.slice(0, depth).join('/');
  const parts = [from[depth] ?? OWN_FILES, to[depth] ?? OWN_FILES];
  const [upper, lower] = parts.map((part) => (part === OWN_FILES ? `${parent}/*` : `${parent}/${part}`));
  if (MUTUAL_FOLDERS.includes(upper) && MUTUAL_FOLDERS.includes(lower)) return undefined;

  const layers = LAYERS[parent];
  const [upperLayer, lowerLayer] = parts.map((part) => layers?.findIndex((layer) => layer.split(' ').includes(part)));
  const isDownward = layers ? upperLayer >= 0 && upperLayer < lowerLayer : parts[0] === OWN_FILES;
  return isDownward
    ? undefined
    : `${upper} may not import ${lower}. Imports go down the lists in tooling/lint/layers.js.`;
}

export default {
  meta: { name: 'kindling' },
  rules: {
    'import-direction': {
      create(context) {
        /** @param {{ source?: { value?: unknown } | null }} node */
        function check({ source }) {
          const path = source?.value;
          if (typeof path !== 'string' || !path.startsWith('.')) return;
          const message = findViolation(context.filename, resolve(dirname(context.filename), path));
          if (message) context.report({ node: source, message });
        }
        return {
          ImportDeclaration: check,
          ImportExpression: check,
          ExportAllDeclaration: check,
          ExportNamedDeclaration: check,
          TSImportType: check,
        };
      },
    },
  },
};
