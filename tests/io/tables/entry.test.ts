import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { parseTypeText } from '../../../src/engine/sql/syntax/parse.ts';
import { packEntry, unpackEntry } from '../../../src/io/tables/catalog/entry.ts';

test.each([
  ['map<string, array<struct<a: bigint, b: timestamp>>>', 1],
  ['int', 2],
  ['map<string, array<struct<a: bigint, b: decimal(20, 2)>>>', 2],
])('an entry with a column of %s is written in format %i, the oldest that holds it', async (type, format) => {
  const tables = [{ name: 'rows', schema: [{ name: 'x', type: parseTypeText(type) }], segments: [] }];
  const unit = { name: 't', kind: 'table', version: 'v', savedAt: 0, settledAt: 0, description: 'null', tables };
  const bytes = await packEntry('file', unit);
  expect(JSON.parse(gunzipSync(bytes).toString()).format).toBe(format);
  expect(await unpackEntry('file', bytes)).toEqual(unit);
});
