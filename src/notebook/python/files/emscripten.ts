// The parts of Emscripten's `FS` that a file system needs. Pyodide declares only those for using one.

export interface FileNode {
  name: string;
  mode: number;
  node_ops: object;
  stream_ops: object;
}

export interface FileStream {
  node: FileNode;
  position: number;
  stream_ops: object;
}

export interface EmscriptenFiles {
  root: FileNode;
  streams: (FileStream | null)[];
  ErrnoError: new (errno: number) => object;
  /** It also adds the node to the table in which names are looked up first. */
  createNode(parent: FileNode, name: string, mode: number, device: number): FileNode;
  hashRemoveNode(node: FileNode): void;
  lookupPath(path: string): { node: FileNode };
  isDir(mode: number): boolean;
  isFile(mode: number): boolean;
  writeFile(path: string, content: Uint8Array): void;
  unlink(path: string): void;
  chdir(path: string): void;
}

export const MODES = { file: 0o100644, folder: 0o40755, link: 0o120777 } as const;
export const SEEK_CURRENT = 1;
export const SEEK_END = 2;
