import { readdirSync, readFileSync } from 'node:fs';
import type { Plugin } from 'vite';
import { blankSolutions } from '../src/notebook/format/blank-solutions.ts';
import type { Lesson } from '../src/ui/guides/content-types.ts';
import { virtualModule } from './virtual-module.ts';

const SOLUTIONS = 'lessons/solutions';
/** A lesson opens with its numbered title, and then a line that sums it up. */
const OPENING = /^# \d+\. (.+) \(solutions\)\s+(.+)/;

/** Each lesson's one source has its solutions, and the students' text is made from it. */
export function readLessons(): (Lesson & { solutionsText: string; studentText: string })[] {
  const names = readdirSync(`public/${SOLUTIONS}`).filter((name) => name.endsWith('.md'));
  return names.sort().map((name) => {
    const path = `public/${SOLUTIONS}/${name}`;
    const solutionsText = readFileSync(path, 'utf8');
    const [, title, summary] = OPENING.exec(solutionsText) ?? [];
    if (!title) throw new Error(`${path} must begin with a line such as "# 1. Title (solutions)", and a summary.`);
    const studentText = blankSolutions(solutionsText, path).text.replace(' (solutions)', '');
    return {
      title,
      summary,
      address: `lessons/${name}`,
      solutionsAddress: `${SOLUTIONS}/${name}`,
      solutionsText,
      studentText,
    };
  });
}

/** Adds the students' copies to the app, and makes `virtual:lessons` list them. */
export function lessons(): Plugin {
  return {
    ...virtualModule('lessons', () =>
      readLessons().map(({ title, summary, address, solutionsAddress }) => ({
        title,
        summary,
        address,
        solutionsAddress,
      })),
    ),
    generateBundle() {
      for (const { address, studentText } of readLessons()) {
        this.emitFile({ type: 'asset', fileName: address, source: studentText });
      }
    },
    configureServer(server) {
      server.middlewares.use('/lessons', (request, response, next) => {
        const lesson = readLessons().find(({ address }) => address === `lessons${request.url}`);
        if (lesson) response.end(lesson.studentText);
        else next();
      });
    },
  };
}
