import { useState, type ReactNode } from 'react';
import lessons from 'virtual:lessons';
import { formatTime } from '../common/format.ts';
import { Dialog } from '../components/dialog.tsx';
import { LinkField } from '../components/link-field.tsx';
import { useLoaded } from '../components/use-loaded.ts';
import { listNotebooks, type StoredNotebook } from '../persistence/notebook-store.ts';
import { linkTo } from '../workspace/address.ts';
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
          with exercises that check themselves. Your work is saved in this browser.
        </p>
        <ol>
          {lessons.map((lesson, i) => (
            <LessonCard
              key={lesson.address}
              number={i + 1}
              lesson={lesson}
              copy={notebooks?.find(({ origin }) => origin?.address === lesson.address)}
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
  /** The student's copy, if they have opened the lesson. */
  copy: StoredNotebook | undefined;
  offersSolutions: boolean;
}

function LessonCard({ number, lesson, copy, offersSolutions }: LessonCardProps): ReactNode {
  return (
    <li data-started={copy !== undefined}>
      <span className="lesson-number" aria-hidden>
        {number}
      </span>
      <div>
        <a className="lesson-title" href={linkTo('open', lesson.address)}>
          {lesson.title}
        </a>
        {copy && (
          <span className="badge" title={`Last saved: ${formatTime(copy.savedAt)}`}>
            Started
          </span>
        )}
        <p className="muted">{lesson.summary}</p>
        {offersSolutions && (
          <a className="lesson-solutions" href={linkTo('open', lesson.solutionsAddress)}>
            Solutions<span className="visually-hidden"> of lesson {number}</span>
          </a>
        )}
      </div>
    </li>
  );
}
