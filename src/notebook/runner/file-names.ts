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
