/**
 * The engine's messages give their advice in TypeScript, since neither the driver nor a task knows the language of a
 * cell. This has each such phrase as Python writes it. A test checks that the engine still has every one of them.
 */
export const SPELLINGS: readonly (readonly [typescript: string, python: string])[] = [
  ['Pass { allowMissingColumns: true }', 'Pass allowMissingColumns=True'],
  ['write it in JavaScript, with F.udf.', 'write it in Python, with udf.'],
  ['The DataFrame on which col was called does not supply', 'The DataFrame that it was taken from does not supply'],
  ["spark.configure({ memory: '4g' })", "kindling.cluster.configure(memory='4g')"],
  ["save it again with { mode: 'overwrite' }", "save it again with mode='overwrite'"],
  ["or pass { mode: 'overwrite' }.", "or write with mode('overwrite')."],
  ["pass { mode: 'overwrite' } to replace", "write with mode('overwrite') to replace"],
  ['{ recursiveFileLookup: true }', "option('recursiveFileLookup', True)"],
  ['spark.storage.drop(name)', 'DROP TABLE'],
  ['spark.storage.tables() has', 'kindling.storage.tables() has'],
  ['spark.storage.repair() replaces', 'kindling.storage.repair() replaces'],
  ['an array in which each is', 'a list in which each is'],
  ['spark.tune', 'kindling.tune'],
  ['spark.forecast', 'kindling.forecast'],
  ['spark.configure', 'kindling.cluster.configure'],
  ['Add { latest: true }', 'Add latest=True'],
  ['return an action, as in (sample) => sample.count()', 'call an action, as in lambda sample: sample.count()'],
  ['as in grid: { rank: [8, 16] }', "as in grid={'rank': [8, 16]}"],
  ['an option such as { color: { legend: true } }', "an option such as color={'legend': True}"],
];

/** An error's message, or a notice, for a Python program. */
export function inPython(message: string): string {
  return SPELLINGS.reduce((text, [typescript, python]) => text.replaceAll(typescript, python), message);
}
