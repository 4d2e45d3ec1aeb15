// Python's files are the host's, but for the folders that hold Python itself. No name is cached and no write is held
// back, so Python and Spark each see at once what the other wrote, and ending this thread loses no write.
import type { FileStatus } from '../../../engine/core/host/file-access.ts';
import { childOf } from '../../../engine/core/host/file-names.ts';
import type { Interpreter } from '../../../engine/python/interpreter.ts';
import { MODES, SEEK_CURRENT, SEEK_END, type EmscriptenFiles, type FileNode, type FileStream } from './emscripten.ts';
import { decodeReply, type FileRequest, type FileService } from './requests.ts';

const OWN_FOLDERS = ['dev', 'lib', 'proc'];
const REPLACED_FOLDERS = ['/home', '/tmp'];
const SCRATCH_FILE = '/lib/unlinked';

/** Python sizes its buffers by this, and each buffer costs a round trip. */
const BLOCK_BYTES = 2 ** 18;
const MAX_BYTES_AT_ONCE = 2 ** 23;
const STAT_BLOCK_BYTES = 512;

/** A node serves one system call or one open file. */
interface HostNode extends FileNode {
  path: string;
  /** As of its lookup. */
  status?: FileStatus;
  /** Text is read in small pieces, so an open file reads ahead. That holds until Python next changes any file. */
  ahead?: { start: number; bytes: Uint8Array; changes: number };
}

type HostStream = FileStream & { node: HostNode };

class HostFiles {
  private readonly files: EmscriptenFiles;
  /** Python tells by these whether two paths are one file. */
  private readonly inodes = new Map<string, number>();
  private readonly start: string;
  private changes = 0;

  constructor(
    private readonly python: Interpreter,
    private readonly ask: (request: FileRequest) => Uint8Array,
  ) {
    this.files = python.FS as unknown as EmscriptenFiles;
    this.start = this.call('places').start;
  }

  private readonly nodeOperations = {
    getattr: (node: HostNode) => this.attributes(node.path, node.status ?? this.status(node.path)),
    // Permissions and times are not kept.
    setattr: ({ path }: HostNode, { size }: { size?: number }) =>
      size !== undefined && this.call('change', path, { kind: 'resize', size }),
    lookup: (parent: HostNode, name: string) => {
      const path = childOf(parent.path, name);
      if (`${this.start}/`.startsWith(`${path}/`)) return this.node(parent, name, MODES.folder);
      const status = this.status(path);
      return Object.assign(this.node(parent, name, MODES[status.kind]), { status });
    },
    mknod: (parent: HostNode, name: string, mode: number) => {
      const [path, isFolder] = [childOf(parent.path, name), this.files.isDir(mode)];
      if (!isFolder && !this.files.isFile(mode)) throw this.failure('EPERM');
      this.call('change', path, isFolder ? { kind: 'makeFolder' } : { kind: 'resize', size: 0 });
      return this.node(parent, name, isFolder ? MODES.folder : MODES.file);
    },
    rename: (node: HostNode, parent: HostNode, name: string) => {
      if (parent.node_ops !== this.nodeOperations) throw this.failure('EXDEV');
      this.rename(node, childOf(parent.path, name));
    },
    unlink: (parent: HostNode, name: string) => {
      const path = childOf(parent.path, name);
      this.keepingOpen(path, () => this.call('change', path, { kind: 'removeFile' }));
    },
    rmdir: (parent: HostNode, name: string) =>
      this.call('change', childOf(parent.path, name), { kind: 'removeFolder' }),
    readdir: ({ path }: HostNode) => [
      ...new Set(['.', '..', ...(path === '/' ? OWN_FOLDERS : []), ...this.call('list', path)]),
    ],
    readlink: ({ status }: HostNode) => {
      if (status?.target === undefined) throw this.failure('EINVAL');
      return status.target;
    },
  };

  private readonly streamOperations = {
    getattr: ({ node: { path } }: HostStream) => this.attributes(path, this.status(path)),
    read: ({ node }: HostStream, heap: Int8Array, offset: number, length: number, position: number) =>
      this.readAhead(node, new Uint8Array(heap.buffer, heap.byteOffset + offset, length), position),
    write: ({ node }: HostStream, heap: Int8Array, offset: number, length: number, position: number) => {
      const all = new Uint8Array(heap.buffer, heap.byteOffset + offset, length);
      for (let done = 0; done < length; done += MAX_BYTES_AT_ONCE) {
        const bytes = all.slice(done, done + MAX_BYTES_AT_ONCE);
        this.call('change', node.path, { kind: 'write', position: position + done, bytes });
      }
      return length;
    },
    llseek: ({ node, position }: HostStream, offset: number, whence: number) => {
      const origin = whence === SEEK_END ? this.status(node.path).size : whence === SEEK_CURRENT ? position : 0;
      if (origin + offset < 0) throw this.failure('EINVAL');
      return origin + offset;
    },
    fsync: () => (this.call('flush'), 0),
  };

  mount(): void {
    const { files } = this;
    for (const path of REPLACED_FOLDERS) files.hashRemoveNode(files.lookupPath(path).node);
    Object.assign(files.root, { path: '/', node_ops: this.nodeOperations, stream_ops: this.streamOperations });
    files.chdir(this.start);
  }

  private failure(code: string): object {
    const codes = this.python.ERRNO_CODES as Record<string, number | undefined>;
    return new this.files.ErrnoError(codes[code] ?? codes.EIO!);
  }

  private call<M extends keyof FileService>(
    method: M,
    ...args: Parameters<FileService[M]>
  ): ReturnType<FileService[M]> {
    if (method === 'change') this.changes++;
    const { value, code } = decodeReply(this.ask({ method, args }));
    if (code) throw this.failure(code);
    return value as ReturnType<FileService[M]>;
  }

  private status(path: string): FileStatus {
    const status = this.call('status', path);
    if (!status) throw this.failure('ENOENT');
    return status;
  }

  private node(parent: HostNode, name: string, mode: number): HostNode {
    const node = this.files.createNode(parent, name, mode, 0);
    this.files.hashRemoveNode(node);
    const path = childOf(parent.path, name);
    return Object.assign(node, { path, node_ops: this.nodeOperations, stream_ops: this.streamOperations });
  }

  private attributes(path: string, { kind, size, modified }: FileStatus): object {
    if (!this.inodes.has(path)) this.inodes.set(path, this.inodes.size + 1);
    const time = new Date(modified);
    return {
      ...{ dev: 2, ino: this.inodes.get(path), mode: MODES[kind], nlink: 1, uid: 0, gid: 0, rdev: 0 },
      ...{ size, blksize: BLOCK_BYTES, blocks: Math.ceil(size / STAT_BLOCK_BYTES) },
      ...{ atime: time, mtime: time, ctime: time },
    };
  }

  private readAhead(node: HostNode, target: Uint8Array, position: number): number {
    if (target.length >= BLOCK_BYTES) return this.read(node.path, target, position);
    let { ahead } = node;
    const end = position + target.length;
    if (ahead?.changes !== this.changes || position < ahead.start || end > ahead.start + ahead.bytes.length) {
      const bytes = this.call('read', node.path, position, position + BLOCK_BYTES);
      node.ahead = ahead = { start: position, bytes, changes: this.changes };
    }
    const found = ahead.bytes.subarray(position - ahead.start, end - ahead.start);
    target.set(found);
    return found.length;
  }

  private read(path: string, target: Uint8Array, position: number): number {
    let done = 0;
    while (done < target.length) {
      const wanted = Math.min(MAX_BYTES_AT_ONCE, target.length - done);
      const bytes = this.call('read', path, position + done, position + done + wanted);
      target.set(bytes, done);
      done += bytes.length;
      if (bytes.length < wanted) break;
    }
    return done;
  }

  private openStreams(): HostStream[] {
    return this.files.streams.filter((stream): stream is HostStream => stream?.stream_ops === this.streamOperations);
  }

  private rename(node: HostNode, to: string): void {
    const from = node.path;
    // Emscripten enters the node in its table afterwards. No lookup finds it there by this name.
    node.name = '/';
    if (from === to) return;
    this.keepingOpen(to, () => this.call('change', from, { kind: 'rename', to }));
    for (const { node: open } of this.openStreams())
      if (`${open.path}/`.startsWith(`${from}/`)) open.path = to + open.path.slice(from.length);
  }

  /** A file that loses its name while it is open, as a temporary file does, lives on in Python's memory. */
  private keepingOpen(path: string, remove: () => void): void {
    const { files } = this;
    const streams = this.openStreams().filter(({ node }) => node.path === path && files.isFile(node.mode));
    if (streams.length === 0) return remove();
    const content = new Uint8Array(this.status(path).size);
    this.read(path, content, 0);
    remove();
    files.writeFile(SCRATCH_FILE, content);
    const { node } = files.lookupPath(SCRATCH_FILE);
    files.unlink(SCRATCH_FILE);
    for (const stream of streams) Object.assign(stream, { node, stream_ops: node.stream_ops });
  }
}

/** `ask` blocks until the kernel has replied. */
export function mountHostFiles(python: Interpreter, ask: (request: FileRequest) => Uint8Array): void {
  new HostFiles(python, ask).mount();
}
