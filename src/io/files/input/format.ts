export const FORMAT_NAMES = {
  delimited: 'delimited text',
  json: 'JSON',
  parquet: 'Parquet',
  excel: 'an Excel workbook',
  'node-link': 'node-link JSON',
  gexf: 'GEXF',
  graphml: 'GraphML',
  gml: 'GML',
  pajek: 'Pajek',
  'matrix-market': 'Matrix Market',
} as const;

export type Format = keyof typeof FORMAT_NAMES;

/** A file's format according to its first bytes, or the reason that no reader accepts it. */
export type Detection = { format: Format | 'gzip' } | { refusal: string };

export const DETECTION_BYTES = 65_536;

const SIGNATURE_BYTES = 512;

const UNPACK = 'Unpack it first: of compressed files, only gzip is read directly.';

/* oxlint-disable no-control-regex -- These match the first bytes of binary files. */
const SIGNATURES: [RegExp, Detection][] = [
  [/^\x1f\x8b/, { format: 'gzip' }],
  [/^PAR1[\x00-\x08\x0e-\x1f]/, { format: 'parquet' }],
  // A ZIP archive starts with the name of its first entry.
  [/^PK\x03\x04[^]{26}(\[Content_Types\]|\[trash\]|(_rels|docProps|customXml|xl)\/)/, { format: 'excel' }],
  [
    /^PK\x03\x04[^]*opendocument\.spreadsheet/,
    { refusal: 'this is an OpenDocument spreadsheet (.ods). Save it as .xlsx, or the sheet as CSV.' },
  ],
  [/^PK\x03\x04/, { refusal: `this is a ZIP archive. ${UNPACK}` }],
  [
    /^\xd0\xcf\x11\xe0/,
    {
      refusal:
        'this is an Excel 97-2003 workbook (.xls), or a workbook with a password. Save it as .xlsx, without a password.',
    },
  ],
  [/^(BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf)/, { refusal: `this is a compressed file. ${UNPACK}` }],
  [/^[^]{257}ustar[\x00 ]/, { refusal: `this is a tar archive. ${UNPACK}` }],
  [/^(%PDF-|\x89PNG|\xff\xd8\xff|GIF8[79]a)/, { refusal: 'this is a document or a picture, not a data file.' }],
  [/^SQLite format 3\x00/, { refusal: 'this is an SQLite database. Export the table as CSV.' }],
];
/* oxlint-enable no-control-regex */

const OPENINGS: [RegExp, Detection][] = [
  [/^<(!doctype html|html)/i, { refusal: 'this is a web page, not a data file. Download the raw file instead.' }],
  [/^(?=<)[^]*?<(\w+:)?gexf[\s>]/, { format: 'gexf' }],
  [/^(?=<)[^]*?<(\w+:)?graphml[\s>]/, { format: 'graphml' }],
  [/^<\?xml/, { refusal: 'this is XML, but neither GEXF nor GraphML. Export it as one of those, or as CSV.' }],
  [
    /^%%?MatrixMarket\s+matrix\s+array/i,
    { refusal: 'this is a dense matrix. Save it in the sparse coordinate format.' },
  ],
  [/^%%?MatrixMarket/i, { format: 'matrix-market' }],
  [/^(?=\{)[^]*?"(nodes|links|edges)"\s*:\s*\[/, { format: 'node-link' }],
  [/^(\{\s*["}]|\[\s*([{\]]|\[\s*["\d-]))/, { format: 'json' }],
  [/^[ \t]*\*vertices[ \t]+\d/im, { format: 'pajek' }],
  [/^[ \t]*graph\s*\[/im, { format: 'gml' }],
];

/** Uses the content alone, since files are often misnamed. */
export function detectFormat(head: Uint8Array): Detection {
  const bytesAsText = String.fromCharCode(...head.subarray(0, SIGNATURE_BYTES));
  const text = new TextDecoder().decode(head).trimStart();
  const match = SIGNATURES.find(([start]) => start.test(bytesAsText)) ?? OPENINGS.find(([start]) => start.test(text));
  return match?.[1] ?? { format: 'delimited' };
}
