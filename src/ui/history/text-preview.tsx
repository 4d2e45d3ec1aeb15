import { structuredPatch } from 'diff';
import { useMemo, type ReactNode } from 'react';
import './history.css';

const DIFF_TIMEOUT_MS = 300;

/** Shows a notebook's Markdown as a diff against `base`, or in full if there is no `base`. */
export function TextPreview({ text, base }: { text: string; base?: string }): ReactNode {
  const patch = useMemo(
    () =>
      base === undefined
        ? undefined
        : structuredPatch('', '', base, text, '', '', { context: 3, timeout: DIFF_TIMEOUT_MS }),
    [text, base],
  );
  return (
    <div className="text-preview" role="group" aria-label="Preview" tabIndex={0}>
      {base !== undefined && !patch && (
        <p className="muted">Too much differs to be marked, so this is the whole text.</p>
      )}
      {!patch && <pre>{text}</pre>}
      {patch?.hunks.length === 0 && <p className="muted">The same as the notebook is now.</p>}
      {patch?.hunks.map(({ oldStart, lines }) => (
        <pre key={oldStart} className="hunk">
          {lines.map((line, i) => (
            <Line key={i} line={line} />
          ))}
        </pre>
      ))}
    </div>
  );
}

function Line({ line }: { line: string }): ReactNode {
  if (line.startsWith('\\')) return null;
  const text = `${line[0]} ${line.slice(1)}`;
  if (line.startsWith('+')) return <ins>{text}</ins>;
  return line.startsWith('-') ? <del>{text}</del> : <span>{text}</span>;
}
