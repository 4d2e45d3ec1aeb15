// The script inside an HTML report. It is built on its own, by tooling/report-viewer.ts.
import { parse } from 'devalue';
import { createRoot } from 'react-dom/client';
import '../styles/base.css';
import type { Report } from '../../notebook/report/report.ts';
import { followTheme } from '../common/theme.ts';
import { ReportView } from './report-view.tsx';

followTheme();
const report = parse(document.getElementById('report')!.textContent) as Report;
createRoot(document.getElementById('root')!).render(<ReportView report={report} />);
