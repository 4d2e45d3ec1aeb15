// What a list, a pattern or a folder stands for, when some of the files that it covers were written from a sample.
import { KindlingError } from '../../engine/core/common/errors.ts';
import { looksLikePattern, nameOfList, namesInList, segmentsOf } from '../../engine/core/host/file-names.ts';
import { fractionInName, smallestOf } from '../../engine/sampling/sample-names.ts';
import type { Version } from './sample-namespace.ts';

export interface FileVersions {
  /** The names that cells gave to what is stored under a sample's name. */
  written: string[];
  locate(name: string): Promise<Version>;
  /** The names of the files that a name covers as it stands. */
  filesOf(name: string): Promise<string[]>;
}

function isWithin(path: string, folder: string): boolean {
  const segments = segmentsOf(path);
  return segmentsOf(folder).every((segment, i) => segment === segments[i]);
}

function together(versions: Version[]): Version {
  return {
    name: nameOfList(versions.flatMap(({ name }) => namesInList(name))),
    sample: smallestOf(versions.map(({ sample }) => sample)),
  };
}

async function locateOne(name: string, versions: FileVersions): Promise<Version> {
  const holder = versions.written.find((folder) => isWithin(name, folder));
  if (holder !== undefined) {
    const { name: stored, sample } = await versions.locate(holder);
    return { name: [stored, ...segmentsOf(name).slice(segmentsOf(holder).length)].join('/'), sample };
  }
  // With a sample's mark put into it, a pattern would match the results of other notebooks.
  const isPattern = looksLikePattern(name) && fractionInName(name) === undefined;
  const own = isPattern ? { name, sample: undefined } : await versions.locate(name);
  if (own.name !== name || versions.written.length === 0) return own;

  const overlaps = (await import('../../engine/core/host/patterns.ts')).overlapTestOf(name);
  const replaced = new Map<string, Version>();
  for (const path of versions.written.filter(overlaps)) {
    const version = await versions.locate(path);
    if (version.name !== path) replaced.set(path, version);
  }
  if (replaced.size === 0) return own;
  const paths = [...replaced.keys()];
  const others = (await versions.filesOf(name)).filter(
    (file) => fractionInName(file) === undefined && !paths.some((path) => isWithin(file, path)),
  );
  const isDeeper = paths.some((path) => !name.includes('**') && segmentsOf(path).length < segmentsOf(name).length);
  if (isDeeper || [...paths, ...others].some((path) => path.includes('='))) {
    throw new KindlingError(
      `"${name}" covers "${paths[0]}", which was written from a sample as "${replaced.get(paths[0])!.name}". Read it by its own name.`,
    );
  }
  return together([...paths, ...others].sort().map((path) => replaced.get(path) ?? { name: path, sample: undefined }));
}

export async function locateFiles(names: string, versions: FileVersions): Promise<Version> {
  const located: Version[] = [];
  for (const name of namesInList(names)) located.push(await locateOne(name, versions));
  return together(located);
}
