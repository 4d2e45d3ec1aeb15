import { NotebookPen } from 'lucide-react';
import { useCallback, useEffect, useMemo, useRef, type ReactNode } from 'react';
import pages from 'virtual:manual';
import type { Cell } from '../../notebook/cell.ts';
import { parseNotebook } from '../../notebook/format/parse.ts';
import { Button } from '../components/button.tsx';
import { MarkdownView } from '../prose/markdown-view.tsx';
import { highlight } from '../components/highlight.ts';
import { useWorkspace } from '../workspace/workspace.ts';
import type { ManualPage } from './content-types.ts';
import { anchorOf, exampleNotebook, resolveManualLink } from './manual-text.ts';

interface PageViewProps {
  page: ManualPage;
  anchor: string | undefined;
  onExampleOpened: () => void;
}

export function PageView({ page, anchor, onExampleOpened }: PageViewProps): ReactNode {
  const workspace = useWorkspace();
  const article = useRef<HTMLElement>(null);
  const cells = useMemo(() => parseNotebook(page.markdown), [page]);
  const resolveLink = useCallback((href: string) => resolveManualLink(pages, page, href), [page]);

  useEffect(() => {
    // Waits a frame, because on first opening the enclosing dialog is not yet shown and cannot be scrolled.
    const frame = requestAnimationFrame(() => {
      const headings = [...article.current!.querySelectorAll<HTMLElement>('h1, h2, h3')];
      const target = headings.find(({ textContent }) => anchorOf(textContent) === anchor) ?? headings[0];
      target.tabIndex = -1;
      target.scrollIntoView();
      target.focus({ preventScroll: true });
    });
    return () => cancelAnimationFrame(frame);
  }, [page, anchor]);

  const open = (example: Cell): void =>
    void workspace.openNew(exampleNotebook(page, cells, example)).then(onExampleOpened);

  return (
    <article ref={article} className="manual-page" aria-label={page.title} tabIndex={0}>
      {cells.map((cell) =>
        cell.kind === 'markdown' ? (
          <MarkdownView key={cell.id} source={cell.source} resolveLink={resolveLink} />
        ) : (
          <div key={cell.id} className="manual-code">
            <pre dangerouslySetInnerHTML={{ __html: highlight(cell.source, cell.kind)! }} />
            {page.path && (
              <Button variant="quiet" icon={NotebookPen} onClick={() => open(cell)}>
                Open in a notebook
              </Button>
            )}
          </div>
        ),
      )}
    </article>
  );
}
