import { byteOrderMarkEncoding } from './bytes.ts';
import { isNodeLink, textGraphFormat, UNREAD_GRAPH_FORMATS, xmlRoot } from './graph-openings.ts';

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
  'dense-matrix': 'dense Matrix Market',
  ...UNREAD_GRAPH_FORMATS,
} as const;

export type Format = keyof typeof FORMAT_NAMES;

/** A file's format according to its first bytes, or the reason that no reader accepts it. */
export type Detection = { format: Format | 'gzip' } | { refusal: string; isText?: boolean };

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
  [/^\xe2\x9b\xbe gt/, { refusal: "this is a graph in graph-tool's own format. Save it as GraphML." }],
  [/^SQLite format 3\x00/, { refusal: 'this is an SQLite database. Export the table as CSV.' }],
];
/* oxlint-enable no-control-regex */

function detectMarkup(text: string): Detection | undefined {
  if (!text.startsWith('<')) return undefined;
  const root = xmlRoot(text);
  if (root === 'gexf' || root === 'graphml') return { format: root };
  if (/^<(!doctype html|html[\s>])/i.test(text))
    return { refusal: 'this is a web page, not a data file. Download the raw file instead.', isText: true };
  const isXml = /^<\?xml\s|^<\w+(\s+[\w:.-]+="[^"]*")*\s*>[ \t]*[\r\n]\s*</.test(text);
  return isXml
    ? { refusal: 'this is XML, but neither GEXF nor GraphML. Export it as one of those, or as CSV.', isText: true }
    : undefined;
}

function detectText(text: string): Format {
  if (/^%%?MatrixMarket\s/i.test(text)) return /^\S+\s+matrix\s+array/i.test(text) ? 'dense-matrix' : 'matrix-market';
  if (/^\{\s*["}]/.test(text)) return isNodeLink(text) ? 'node-link' : 'json';
  if (/^\[\s*([{\]]|\[\s*["\d-])/.test(text)) return 'json';
  // JSON beneath a comment or a Markdown fence is malformed, but the error should say that of JSON.
  if (/^(```\w*|\/\/.*|\/\*.*\*\/)[\r\n]\s*(\[\s*)?\{\s*"/.test(text)) return 'json';
  return textGraphFormat(text) ?? 'delimited';
}

/** Uses the content alone, since files are often misnamed. Of text, only XML may be UTF-16 without the option encoding. */
export function detectFormat(head: Uint8Array): Detection {
  const bytesAsText = String.fromCharCode(...head.subarray(0, SIGNATURE_BYTES));
  const signed = SIGNATURES.find(([start]) => start.test(bytesAsText))?.[1];
  if (signed) return signed;
  const encoding = byteOrderMarkEncoding(head) ?? 'utf-8';
  const text = new TextDecoder(encoding).decode(head).trimStart();
  return detectMarkup(text) ?? { format: encoding === 'utf-8' ? detectText(text) : 'delimited' };
}
