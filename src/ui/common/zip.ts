import { BlobReader, BlobWriter, configure, ZipReader, ZipWriter } from '@zip.js/zip.js/lib/zip-core-native.js';

// The page's policy allows no worker that a library makes up.
configure({ useWebWorkers: false });

export { BlobReader, BlobWriter, ZipReader, ZipWriter };
