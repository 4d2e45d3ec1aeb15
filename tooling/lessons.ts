import { existsSync, readdirSync, readFileSync } from 'node:fs';
import type { Plugin } from 'vite';
import { blankSolutions } from '../src/notebook/format/blank-solutions.ts';
import type { Edition, Lesson } from '../src/ui/guides/content-types.ts';
import { virtualModule } from './virtual-module.ts';

const SOLUTIONS = 'lessons/solutions';
/** Every lesson is in the first language. Its other editions have the same file name. */
const FOLDERS = { TypeScript: '', Python: 'python/' };
/** A lesson opens with its numbered title, and then a line that sums it up. */
const OPENING = /^# \d+\. (.+) \(solutions\)\s+(.+)/;

type EditionSource = Edition & { title: string; summary: string; solutionsText: string; studentText: string };

/** Each edition's one source has its solutions, and the students' text is made from it. */
function readEdition(language: string, name: string): EditionSource {
  const path = `public/${SOLUTIONS}/${name}`;
  const solutionsText = readFileSync(path, 'utf8');
  const [, title, summary] = OPENING.exec(solutionsText) ?? [];
  if (!title) throw new Error(`${path} must begin with a line such as "# 1. Title (solutions)", and a summary.`);
  return {
    language,
    title,
    summary,
    address: `lessons/${name}`,
    solutionsAddress: `${SOLUTIONS}/${name}`,
    solutionsText,
    studentText: blankSolutions(solutionsText, path).text.replace(' (solutions)', ''),
  };
}

/** The lessons in order, each as the list of its editions. */
export function readLessons(): EditionSource[][] {
  const names = readdirSync(`public/${SOLUTIONS}`).filter((name) => name.endsWith('.md'));
  return names.sort().map((name) =>
    Object.entries(FOLDERS)
      .filter(([, folder]) => existsSync(`public/${SOLUTIONS}/${folder}${name}`))
      .map(([language, folder]) => readEdition(language, folder + name)),
  );
}

function listingOf(editions: EditionSource[]): Lesson {
  return {
    title: editions[0].title,
    summary: editions[0].summary,
    editions: editions.map(({ language, address, solutionsAddress }) => ({ language, address, solutionsAddress })),
  };
}

/** Adds the students' copies to the app, and makes `virtual:lessons` list them. */
export function lessons(): Plugin {
  return {
    ...virtualModule('lessons', () => readLessons().map(listingOf)),
    generateBundle() {
      for (const { address, studentText } of readLessons().flat()) {
        this.emitFile({ type: 'asset', fileName: address, source: studentText });
      }
    },
    configureServer(server) {
      server.middlewares.use('/lessons', (request, response, next) => {
        const editions = readLessons().flat();
        const edition = editions.find(({ address }) => address === `lessons${request.url}`);
        if (edition) response.end(edition.studentText);
        else next();
      });
    },
  };
}
