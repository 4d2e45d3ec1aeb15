import { useEffect, useMemo, type ReactNode } from 'react';
import { renderMarkdown, type MarkdownOptions } from '../../notebook/prose/markdown.ts';
import { firstPaint } from '../common/first-paint.ts';
import { Store, useStoreSelector } from '../common/store.ts';
import './prose.css';

const typesetter = new Store<MarkdownOptions['maths']>(undefined);

/** If the typesetter fails to load, formulas are shown as their TeX source. */
function loadTypesetter(): void {
  firstPaint
    .then(() => import('./typeset.ts'))
    .then(
      ({ texToMathMl }) => typesetter.set(texToMathMl),
      () => {},
    );
}

/** Renders untrusted Markdown, which can neither run scripts nor load anything. */
export function MarkdownView({
  source,
  resolveLink,
}: { source: string } & Pick<MarkdownOptions, 'resolveLink'>): ReactNode {
  const mayHaveMaths = source.includes('$');
  const maths = useStoreSelector(typesetter, (loaded) => (mayHaveMaths ? loaded : undefined));
  useEffect(() => (mayHaveMaths ? loadTypesetter() : undefined), [mayHaveMaths]);
  const html = useMemo(
    () => ({ __html: renderMarkdown(source, { maths, resolveLink }) }),
    [source, maths, resolveLink],
  );
  if (!html.__html.trim()) return <p className="prose muted">Empty text. Double-click to write.</p>;
  return <div className="prose" dangerouslySetInnerHTML={html} />;
}
