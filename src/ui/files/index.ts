import type { FileStore } from '../../engine/host/host.ts';

const added = new Map<string, Blob>();

export const fileStore: FileStore = {
  async open(name) {
    const response = added.has(name) ? undefined : await fetch(name);
    const content = added.get(name) ?? (response?.ok ? await response.blob() : undefined);
    if (!content) throw new Error(`There is no file named "${name}".`);
    return { name, size: content.size, content, $fingerprint: `${name} ${content.size}` };
  },
  write: async (name, content) => void added.set(name, content),
};

export async function addFiles(files: File[]): Promise<void> {
  for (const file of files) added.set(file.name, file);
}

export const FilesPanel: (props: { onChooseFiles: () => void; onInsertCell: (source: string) => void }) => null = () => null;
export const ImportDialog: (props: { onInsertCell: (source: string) => void }) => null = () => null;
