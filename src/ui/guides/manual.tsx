import { NotebookPen } from 'lucide-react';
import { useCallback, useEffect, useMemo, useRef, useState, type ReactNode } from 'react';
import pages from 'virtual:manual';
import type { Cell } from '../../notebook/cell.ts';
import { parseNotebook } from '../../notebook/format/parse.ts';
import { headingsOf } from '../../notebook/prose/markdown.ts';
import { countOf } from '../common/format.ts';
import { Button } from '../components/button.tsx';
import { Callout } from '../components/callout.tsx';
import { Dialog } from '../components/dialog.tsx';
import { Field } from '../components/field.tsx';
import { highlight } from '../components/highlight.ts';
import { MarkdownView } from '../prose/markdown-view.tsx';
import { useWorkspace } from '../workspace/workspace.ts';
import type { ManualPage } from './content-types.ts';
import { indexManual } from './manual-search.ts';
import { anchorOf, exampleNotebook, resolveManualLink } from './manual-text.ts';
import { manualLink } from './route.ts';
import './manual.css';

const PARTS = [
  { title: 'Guide', pages: pages.filter(({ path }) => path) },
  { title: 'API reference', pages: pages.filter(({ path }) => !path) },
];

interface ManualProps {
  place: { page?: string; anchor?: string };
  onClose: () => void;
}

export default function Manual({ place, onClose }: ManualProps): ReactNode {
  const [query, setQuery] = useState('');
  const page = place.page ? pages.find(({ name }) => name === place.page) : pages[0];
  return (
    <Dialog title="Manual" onClose={onClose}>
      <div className="manual">
        <div className="manual-side">
          <Field label="Search the manual">
            <input type="search" value={query} onChange={({ target }) => setQuery(target.value)} />
          </Field>
          {query.trim() ? <Results query={query} /> : <Contents current={page} />}
        </div>
        {page ? (
          <PageView page={page} anchor={place.anchor} onExampleOpened={onClose} />
        ) : (
          <div className="manual-page">
            <Callout tone="warning">
              The manual has no page "{place.page}". Choose one from the list, or search.
            </Callout>
          </div>
        )}
      </div>
    </Dialog>
  );
}

function Contents({ current }: { current: ManualPage | undefined }): ReactNode {
  const nav = useRef<HTMLElement>(null);
  const sections = useMemo(() => headingsOf(current?.markdown ?? '').filter(({ level }) => level === 2), [current]);
  useEffect(() => {
    const frame = requestAnimationFrame(() => {
      nav.current!.querySelector('[aria-current]')?.scrollIntoView({ block: 'nearest' });
    });
    return () => cancelAnimationFrame(frame);
  }, [current]);
  return (
    <nav ref={nav} aria-label="Pages of the manual">
      {PARTS.map((part) => (
        <div key={part.title}>
          <h3>{part.title}</h3>
          <ul>
            {part.pages.map((page) => (
              <li key={page.name}>
                <a href={manualLink(page.name)} aria-current={page === current ? 'page' : undefined}>
                  {page.title}
                </a>
                {page === current && (
                  <ul>
                    {sections.map(({ text }) => (
                      <li key={text}>
                        <a href={manualLink(page.name, anchorOf(text))}>{text}</a>
                      </li>
                    ))}
                  </ul>
                )}
              </li>
            ))}
          </ul>
        </div>
      ))}
      <h3>About</h3>
      <a href="licenses.txt" target="_blank" rel="noreferrer">
        Third-party licences
      </a>
    </nav>
  );
}

function Results({ query }: { query: string }): ReactNode {
  const search = useMemo(() => indexManual(pages), []);
  const found = useMemo(() => search(query), [search, query]);
  return (
    <nav aria-label="Search results">
      <p role="status" className="muted">
        {found.length > 0 ? `Showing ${countOf(found.length, 'section')}` : 'No section has all of those words.'}
      </p>
      <ul className="manual-results">
        {found.map(({ id, link, page, heading, excerpt }) => (
          <li key={id}>
            <a href={link}>
              <strong>{heading === page ? page : `${page} › ${heading}`}</strong>
              <small className="muted">{excerpt}</small>
            </a>
          </li>
        ))}
      </ul>
    </nav>
  );
}

interface PageViewProps {
  page: ManualPage;
  anchor: string | undefined;
  onExampleOpened: () => void;
}

function PageView({ page, anchor, onExampleOpened }: PageViewProps): ReactNode {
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
