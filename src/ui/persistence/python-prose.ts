import { fingerprint } from '../../engine/core/common/fingerprint.ts';
import { keepPythonAsProse } from '../../notebook/format/python-prose.ts';

interface Notebook {
  markdown: string;
  origin?: { published: string; update?: string; hasPythonAsProse?: boolean };
}

/** Migrates a notebook and its earlier versions, stored when `python` fences were prose, so that they stay prose. */
export function withPythonAsProse<N extends Notebook, V extends { markdown: string; edition?: string }>(
  notebook: N,
  versions: V[],
): { notebook: N; versions: V[] } {
  const texts = versions.map(({ markdown }) => keepPythonAsProse(markdown));
  // A version names the published text that it comes from by a fingerprint, and that text is itself a version.
  const editions = new Map(
    versions.flatMap(({ markdown }, i) =>
      markdown === texts[i] ? [] : [[fingerprint(markdown), fingerprint(texts[i])]],
    ),
  );
  const migrated = { ...notebook, markdown: keepPythonAsProse(notebook.markdown) };
  if (notebook.origin) {
    const { published, update } = notebook.origin;
    const origin = { ...notebook.origin, published: keepPythonAsProse(published) };
    if (update !== undefined) origin.update = keepPythonAsProse(update);
    if (origin.published !== published || origin.update !== update) origin.hasPythonAsProse = true;
    migrated.origin = origin;
  }
  return {
    notebook: migrated,
    versions: versions.map((version, i) => ({
      ...version,
      markdown: texts[i],
      ...(version.edition && { edition: editions.get(version.edition) ?? version.edition }),
    })),
  };
}
