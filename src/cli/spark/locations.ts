import { join, resolve } from 'node:path';
import { suggest } from '../../engine/core/common/errors.ts';
import { UsageError } from '../arguments/command.ts';

const HAS_SCHEME = /^[a-z][a-z\d+.-]+:\//i;

/** A plain path becomes a `file:` URL, whatever Spark's default file system is. */
export function locationOf(pathOrUrl: string): string {
  return HAS_SCHEME.test(pathOrUrl) ? pathOrUrl : `file:${resolve(pathOrUrl)}`;
}

/** Undefined for a location that only the cluster can see. */
export function localPath(pathOrUrl: string, ...names: string[]): string | undefined {
  const path = /^file:(?:\/\/(?=\/))?(.*)/s.exec(locationOf(pathOrUrl))?.[1];
  return path && join(path, ...names);
}

/** The location that each `--input NAME=LOCATION` gives. A name may itself hold `=`, so it is found among the `known`. */
export function givenLocations(pairs: string[], known: string[], suggested = known): Map<string, string> {
  return new Map(
    pairs.map((pair) => {
      const name = known.filter((input) => pair.startsWith(`${input}=`)).sort((a, b) => b.length - a.length)[0];
      if (name) return [name, pair.slice(name.length + 1)];
      const [unknown] = pair.split('=');
      throw new UsageError(
        `--input takes NAME=LOCATION, and the job has no input "${unknown}". ${suggest(unknown, suggested)}`,
      );
    }),
  );
}

export function inputArguments(locations: Map<string, string>): string[] {
  return [...locations].flatMap(([name, location]) => ['--input', name, locationOf(location)]);
}
