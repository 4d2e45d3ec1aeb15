import { BookOpen, GraduationCap } from 'lucide-react';
import { lazy, Suspense, type ReactNode } from 'react';
import { IconButton } from '../components/button.tsx';
import { ErrorBoundary } from '../components/error-boundary.tsx';
import { useWorkspace } from '../workspace/workspace.ts';
import { useGuideRoute } from './route.ts';

const Gallery = lazy(() => import('./gallery.tsx'));
const Manual = lazy(() => import('./manual.tsx'));

export function GuideButtons(): ReactNode {
  return (
    <>
      <IconButton icon={GraduationCap} label="Lessons" onClick={() => location.assign('#lessons')} />
      <IconButton icon={BookOpen} label="Manual" onClick={() => location.assign('#manual')} />
    </>
  );
}

/** Shows the gallery or the manual over the notebook while the URL's fragment names one. */
export function Guides(): ReactNode {
  const workspace = useWorkspace();
  const route = useGuideRoute();
  const close = (): void => location.assign(`#notebook=${workspace.notebook.get().id ?? 'welcome'}`);
  return (
    <ErrorBoundary subject={route?.guide === 'lessons' ? 'The list of lessons' : 'The manual'} resetKey={route?.guide}>
      <Suspense>
        {route?.guide === 'lessons' && <Gallery onClose={close} />}
        {route?.guide === 'manual' && <Manual place={route} onClose={close} />}
      </Suspense>
    </ErrorBoundary>
  );
}
