import type { Table } from '../../../engine/data/columns/types.ts';
import type { Rows, FileRead } from '../read-table.ts';

export interface GraphRead extends FileRead {
  directed?: boolean;
  /** The name of the vertex file. */
  vertices?: string;
}

/** What a graph file holds, before it is partitioned. */
export interface GraphFile {
  edges: Table;
  vertices?: Table;
  directed: boolean;
  /** How the edges were read, if they are the rows of a table. */
  rows?: Rows;
  /** How the vertex file was read. */
  vertexRows?: Rows;
}
