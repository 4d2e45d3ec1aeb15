import { useState, type ReactNode } from 'react';
import lessons from 'virtual:lessons';
import { formatTime } from '../common/format.ts';
import { Dialog } from '../components/dialog.tsx';
import { LinkField } from '../components/link-field.tsx';
import { useLoaded } from '../components/use-loaded.ts';
import { listNotebooks, type StoredNotebook } from '../persistence/notebook-store.ts';
import { linkTo } from '../workspace/address.ts';
import { PYTHON_WELCOME } from '../workspace/workspace.ts';
import type { Lesson } from './content-types.ts';
import { manualLink } from './route.ts';
import './gallery.css';

export default function Gallery({ onClose }: { onClose: () => void }): ReactNode {
  const { value: notebooks } = useLoaded(listNotebooks);
  const [offersSolutions, setOffersSolutions] = useState(false);
  return (
    <Dialog title="Lessons" wide onClose={onClose}>
      <div className="gallery">
        <p className="muted">
          A course in Spark, graphs and recommenders. Each lesson takes about 20 minutes, needs no network, and ends
          with exercises that check themselves. Your work is saved in this browser. For a quick tour of PySpark here,
          open <a href={linkTo('open', PYTHON_WELCOME)}>the welcome notebook in Python</a>.
        </p>
        <ol>
          {lessons.map((lesson, i) => (
            <LessonCard
              key={lesson.title}
              number={i + 1}
              lesson={lesson}
              notebooks={notebooks ?? []}
              offersSolutions={offersSolutions}
            />
          ))}
        </ol>
        <label className="gallery-switch">
          <input
            type="checkbox"
            checked={offersSolutions}
            onChange={({ target }) => setOffersSolutions(target.checked)}
          />
          Offer the solutions. They open as notebooks of their own, and your work stays as it is.
        </label>
        <LinkField label="One link for a class" link={`${location.origin}${location.pathname}#lessons`} />
        <p className="muted">
          <a href={manualLink('teaching')}>Teaching with Kindling</a> says how to write lessons of your own and collect
          the results.
        </p>
      </div>
    </Dialog>
  );
}

interface LessonCardProps {
  number: number;
  lesson: Lesson;
  /** The student's notebooks, which include a copy of each edition that they have opened. */
  notebooks: StoredNotebook[];
  offersSolutions: boolean;
}

function LessonCard({ number, lesson, notebooks, offersSolutions }: LessonCardProps): ReactNode {
  const { title, summary, editions } = lesson;
  const copies = editions.map(({ address }) => notebooks.find(({ origin }) => origin?.address === address));
  return (
    <li data-started={copies.some(Boolean)}>
      <span className="lesson-number" aria-hidden>
        {number}
      </span>
      <div className="lesson-text">
        <strong>{title}</strong>
        <p className="muted">{summary}</p>
        <div className="lesson-editions">
          {editions.map(({ language, address, solutionsAddress }, i) => (
            <div key={language}>
              <a className="button" href={linkTo('open', address)}>
                <span className="visually-hidden">{title} in </span>
                {language}
                {copies[i] && (
                  <span className="badge" title={`Last saved: ${formatTime(copies[i].savedAt)}`}>
                    Started
                  </span>
                )}
              </a>
              {offersSolutions && (
                <a href={linkTo('open', solutionsAddress)} aria-label={`Solutions of lesson ${number} in ${language}`}>
                  Solutions
                </a>
              )}
            </div>
          ))}
        </div>
      </div>
    </li>
  );
}
