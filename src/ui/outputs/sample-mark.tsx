import { FlaskConical } from 'lucide-react';
import type { ReactNode } from 'react';
import type { SampleOutput } from '../../api/outputs/output.ts';
import { describeMark } from '../../engine/sampling/sample-names.ts';
import './sample-mark.css';

export function SampleMark({ mark }: { mark: SampleOutput }): ReactNode {
  return (
    <p className="sample-mark">
      <FlaskConical aria-hidden />
      {describeMark(mark)}
    </p>
  );
}
