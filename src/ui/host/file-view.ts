// The user's files as folders. Only files are stored, so a folder is there because of the names within it.
import { SUCCESS_MARKER } from '../../engine/core/host/drafts.ts';
import type { FileStatus } from '../../engine/core/host/file-access.ts';
import { childOf, segmentsOf } from '../../engine/core/host/file-names.ts';
import type { FileTree } from '../../engine/core/host/file-tree.ts';
import { folderNameOf } from '../persistence/file-groups.ts';
import type { UserFile } from '../persistence/user-files.ts';
import { flatTree } from './flat-tree.ts';

/** The files at one moment. No time is stored, so each has that at which this tab first saw its version. */
export class FileView {
  readonly made = Date.now();
  readonly tree: Pick<FileTree, 'kindOf' | 'list'>;
  /** A table that a cell wrote is complete, so it shows Spark's marker, which is not stored. */
  readonly markers: Set<string>;
  private readonly byName: Map<string, UserFile>;
  private readonly firstSeen: Map<string, number>;

  constructor(
    readonly files: readonly UserFile[],
    before?: FileView,
  ) {
    this.byName = new Map(files.map((file) => [segmentsOf(file.name).join('/'), file]));
    this.firstSeen = new Map(files.map(({ version }) => [version, before?.firstSeen.get(version) ?? this.made]));
    const parts = files.filter(({ name, isWritten }) => isWritten && folderNameOf(name) !== name);
    this.markers = new Set(parts.map(({ name }) => childOf(segmentsOf(folderNameOf(name)).join('/'), SUCCESS_MARKER)));
    const unused = (): never => {
      throw new Error('This tree only lists.');
    };
    this.tree = flatTree([...this.byName.keys(), ...this.markers], { openFile: unused, missing: unused });
  }

  fileAt(name: string): UserFile | undefined {
    return this.byName.get(name);
  }

  async status(name: string): Promise<FileStatus | undefined> {
    const [kind, file] = [await this.tree.kindOf(name), this.fileAt(name)];
    return (
      kind && { kind, size: file?.content.size ?? 0, modified: file ? this.firstSeen.get(file.version)! : this.made }
    );
  }
}
