import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, resolve } from 'node:path';
import { isCSSRequest, type Plugin, type Rolldown } from 'vite';
import { licensesOf, packageFolderOf } from './packages.ts';

/** Modules that a build tool writes or compiles, and so hold code of that tool's: helpers, or a standard library. */
const GENERATED_MODULES = { vite: /^\0vite\//, rolldown: /^\0rolldown\//, assemblyscript: /\?wasm$/ };

const CSS_COMMENT = /\/\*[^]*?\*\//g;
const CSS_REFERENCE = /(?:url\(\s*['"]?|@import\s*['"])([^'")]+)/g;
/** A URL with a scheme or a host, or a fragment. */
const NOT_A_FILE = /^(?:[a-z]+:|\/\/|#)/i;

const withoutQuery = (id: string): string => id.replace(/[?#].*/, '');

/** Adds what a style sheet imports or points at, at any depth. Vite inlines or copies those, so they are no modules. */
async function addCssReferences(context: Rolldown.PluginContext, sheet: string, files: Set<string>): Promise<void> {
  if (!isCSSRequest(sheet) || !existsSync(sheet)) return;
  for (const [, reference] of readFileSync(sheet, 'utf8').replace(CSS_COMMENT, '').matchAll(CSS_REFERENCE)) {
    if (NOT_A_FILE.test(reference)) continue;
    const target = withoutQuery(reference.trim());
    const beside = resolve(dirname(sheet), target);
    const file = existsSync(beside) ? beside : (await context.resolve(target, sheet))?.id;
    if (!file || files.has(file)) continue;
    files.add(file);
    await addCssReferences(context, file, files);
  }
}

async function bundledFiles(
  context: Rolldown.PluginContext,
  bundle: Rolldown.OutputBundle,
  root: string,
): Promise<Set<string>> {
  const outputs = Object.values(bundle);
  const ids = [...context.getModuleIds(), ...outputs.flatMap((each) => (each.type === 'chunk' ? each.moduleIds : []))];
  const assets = outputs.flatMap((each) => (each.type === 'asset' ? each.originalFileNames : []));
  const files = new Set([...ids.map(withoutQuery), ...assets.map((name) => resolve(root, name))]);
  for (const file of files) await addCssReferences(context, file, files);
  for (const [tool, pattern] of Object.entries(GENERATED_MODULES)) {
    if (ids.some((id) => pattern.test(id))) files.add(createRequire(import.meta.url).resolve(`${tool}/package.json`));
  }
  return files;
}

export interface BundledLicenses {
  /** Adds licenses.txt to a build, and fails the build if a package in it has no licence text. */
  write: Plugin;
  /** For each inner build whose output ships with that one, such as a worker's. */
  collect(this: void): Plugin;
}

/** Lists the licence of every bundled package. Vite's own option misses inner builds, and fonts. */
export function bundledLicenses(): BundledLicenses {
  const folders = new Set<string>();
  let isWritten = false;

  async function addPackages(context: Rolldown.PluginContext, bundle: Rolldown.OutputBundle): Promise<void> {
    for (const file of await bundledFiles(context, bundle, context.environment.config.root)) {
      const folder = packageFolderOf(file);
      if (!folder || folders.has(folder)) continue;
      // The service worker is built last, since it lists the other files with their hashes.
      if (isWritten)
        throw new Error(`${folder} was bundled after licenses.txt was written, so it is not listed there.`);
      folders.add(folder);
    }
  }

  return {
    collect: () => ({
      name: 'collect-licenses',
      apply: 'build',
      generateBundle(_options, bundle) {
        return addPackages(this, bundle);
      },
    }),
    write: {
      name: 'write-licenses',
      apply: 'build',
      buildStart: () => void (isWritten = false),
      async generateBundle(_options, bundle) {
        await addPackages(this, bundle);
        // The byte order mark makes a browser read UTF-8 where the host names no encoding.
        this.emitFile({ type: 'asset', fileName: 'licenses.txt', source: `\uFEFF${licensesOf(folders)}` });
        isWritten = true;
      },
    },
  };
}
