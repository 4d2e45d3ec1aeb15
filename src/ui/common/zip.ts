import { BlobReader, BlobWriter, configure, ZipReader, ZipWriter } from '@zip.js/zip.js/lib/zip-core-native.js';

// The page's content security policy forbids the workers that zip.js would create.
configure({ useWebWorkers: false });

export { BlobReader, BlobWriter, ZipReader, ZipWriter };
