import { namesChangedBy, type FileAccess } from '../../engine/core/host/file-access.ts';
import { namesInList } from '../../engine/core/host/file-names.ts';

/** Relates the folders, patterns and lists that cells read to the files and folders that change. */
export class FileNames {
  private readonly opened = new Map<string, (path: string) => boolean>();
  private readonly changed = new Set<string>();

  /** Gives the names that a reader of `names` depends on: its own, and those that it covers and that have changed. */
  async noteOpened(names: string): Promise<Set<string>> {
    const { overlapTestOf } = await import('../../engine/core/host/patterns.ts');
    const covered = new Set(namesInList(names));
    for (const name of namesInList(names)) {
      if (!this.opened.has(name)) this.opened.set(name, overlapTestOf(name));
      for (const path of this.changed) if (this.opened.get(name)!(path)) covered.add(path);
    }
    return covered;
  }

  /** Gives the other names whose readers may now get something else, and do not know of this one yet. */
  noteChanged(path: string): string[] {
    if (this.changed.has(path)) return [];
    this.changed.add(path);
    return [...this.opened].filter(([name, overlaps]) => name !== path && overlaps(path)).map(([name]) => name);
  }
}

/** Only a file's content counts as read. Imports list the notebook's folder, and every cell would depend on all of it. */
export function watchedAccess(
  access: FileAccess,
  noteRead: (name: string) => Promise<void>,
  noteChanged: (name: string) => void,
): FileAccess {
  return {
    ...access,
    async read(name, start, end) {
      await noteRead(name);
      return access.read(name, start, end);
    },
    async change(name, change) {
      // What keeps some of a file depends on it, unless this run made it.
      if (change.kind === 'write' || (change.kind === 'resize' && change.size > 0)) await noteRead(name);
      await access.change(name, change);
      if (change.kind !== 'makeFolder') namesChangedBy(name, change).forEach(noteChanged);
    },
  };
}
