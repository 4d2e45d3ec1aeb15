// The writing library brings its own release of hyparquet, whose types it does not export.
import type { writePageHeader } from 'hyparquet-writer/src/datapage.js';
import type { writeMetadata } from 'hyparquet-writer/src/metadata.js';

export type PageHeader = Parameters<typeof writePageHeader>[1];
export type FileMetaData = Parameters<typeof writeMetadata>[1];
export type ColumnMetaData = NonNullable<FileMetaData['row_groups'][number]['columns'][number]['meta_data']>;
