interface Entry {
  /** In the API reference, a member's is such as "DataFrameReader.csv". */
  heading: string;
  markdown: string;
}

/** What the manual's examples call their values, where that is not the name of the type. */
const USUAL_NAMES = new Map([
  ['df', 'dataframe'],
  ['g', 'graph'],
]);

/** The type that the entry's first signature gives, such as `DataFrame` or `Promise<DataFrame>`. */
const RESULT_TYPE = /^```ts\n.*: (?:Promise<)?(\w+)(?:<.*>)?>?$/m;

/**
 * Returns a function that finds the entries that code such as `spark.read.csv(…)` ends in, by following each member's
 * type to the next. The last name may be unfinished, and a first name that the reference lacks stands for any value.
 */
export function indexApiPaths<T extends Entry>(entries: T[]): (code: string) => T[] {
  const members = entries.flatMap((entry) => {
    const [, owner, name] = /^(\w+)\.(\w+)$/.exec(entry.heading.toLowerCase()) ?? [];
    return owner ? { entry, owner, name, type: RESULT_TYPE.exec(entry.markdown)?.[1].toLowerCase() } : [];
  });
  return (code) => {
    const path = code
      .trim()
      .toLowerCase()
      .replace(/^await |\([^)]*\)?/g, '');
    if (!/^\w+(\.\w+)+$/.test(path)) return [];
    const [first, ...names] = path.split('.');
    const last = names.pop()!;
    const own = members.filter(({ owner }) => owner === (USUAL_NAMES.get(first) ?? first));
    let reached = own.length > 0 ? own : members;
    for (const step of names) {
      const types = reached
        .filter(({ name }) => name === step)
        .map(({ owner, type }) => (type === 'this' ? owner : type));
      reached = members.filter(({ owner }) => types.includes(owner));
    }
    const matches = reached.filter(({ name }) => name.startsWith(last));
    return matches.sort((a, b) => a.name.length - b.name.length).map(({ entry }) => entry);
  };
}
