/**
 * The engine's messages give their advice in TypeScript, since neither the driver nor a task knows the language of a
 * cell. This has each such phrase as Python writes it. A test checks that the engine still has every one of them.
 */
export const SPELLINGS: readonly (readonly [typescript: string, python: string])[] = [
  ['Pass { allowMissingColumns: true }', 'Pass allowMissingColumns=True'],
  ['write it in JavaScript, with F.udf.', 'write it in Python, with udf.'],
  ['The DataFrame on which col was called does not supply', 'The DataFrame that it was taken from does not supply'],
  ["spark.configure({ memory: '4g' })", "kindling.configure(memory='4g')"],
  ["save it again with { mode: 'overwrite' }", "save it again with mode='overwrite'"],
  ["or pass { mode: 'overwrite' }.", "or write with mode('overwrite')."],
  ['{ recursiveFileLookup: true }', "option('recursiveFileLookup', True)"],
  ['spark.storage.drop(name)', 'DROP TABLE'],
  ['spark.storage.tables() has', 'In a TypeScript cell, spark.storage.tables() has'],
  ['spark.storage.repair() replaces', 'In a TypeScript cell, spark.storage.repair() replaces'],
  ['an array in which each is', 'a list in which each is'],
];

/** An error's message, or a notice, for a Python program. */
export function inPython(message: string): string {
  return SPELLINGS.reduce((text, [typescript, python]) => text.replaceAll(typescript, python), message);
}
