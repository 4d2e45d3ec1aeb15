import type { ManualPage } from '../../src/ui/guides/content-types.ts';
import { anchorOf } from '../../src/ui/guides/manual-text.ts';
import { manualLink } from '../../src/ui/guides/route.ts';
import { findSubjects, type Member, type Place, type Subject } from './subjects.ts';

/** A subject goes on the last page that matches its file. */
const PAGES = [
  { name: 'api-session', title: 'spark, sc and the cluster', files: /./ },
  { name: 'api-files', title: 'Readers and writers', files: /api\/(read|write)\// },
  { name: 'api-rdd', title: 'RDD', files: /api\/rdd\// },
  { name: 'api-dataframe', title: 'DataFrame and Column', files: /api\/dataframe\// },
  { name: 'api-functions', title: 'F, the column functions', files: /api\/dataframe\/functions\// },
  { name: 'api-graph', title: 'Graph', files: /api\/graph\// },
  { name: 'api-recommend', title: 'Models', files: /api\/recommend\// },
  { name: 'api-streaming', title: 'Stream', files: /api\/streaming\// },
  { name: 'api-storage', title: 'spark.storage and spark.db', files: /api\/(storage\/|db\/|write\/table-options)/ },
  { name: 'api-sampling', title: 'Study and Forecast', files: /api\/(tuning\/|graph\/sample-report)/ },
  { name: 'api-notebook', title: 'check, input and display', files: /api\/(check\/|input\/|index\.)/ },
];

const pageOf = ({ file }: Place): string => PAGES.findLast(({ files }) => files.test(file))!.name;
const fenced = ({ signatures }: Member): string => ['```ts', ...signatures, '```'].join('\n');
const inTable = (text: string): string => text.replaceAll('|', '\\|').replaceAll('\n', ' ');
const paragraphs = (...parts: (string | string[])[]): string => parts.flat().filter(Boolean).join('\n\n');

/** The reference's pages, from the API's declarations by path. */
export function apiReference(declarations: Record<string, string>): ManualPage[] {
  const subjects = findSubjects(declarations);

  function explain(owner: Subject, { documentation, mentions }: Member): string {
    const others = [...new Set(mentions)].filter(({ heading }) => heading !== owner.heading);
    const seeAlso = others
      .map((other) => `[${other.name}](${manualLink(pageOf(other), anchorOf(other.heading))})`)
      .join(', ');
    return `${documentation} ${seeAlso && `(See ${seeAlso}.)`}`.trim();
  }

  function write(subject: Subject): string {
    const { name, heading, kind, documentation, members } = subject;
    if (kind === 'alias') return paragraphs(`## ${heading}`, fenced(members[0]), explain(subject, members[0]));
    if (kind === 'options') {
      const row = (member: Member): string =>
        `| \`${inTable(member.signatures.join('; '))}\` | ${inTable(explain(subject, member))} |`;
      return paragraphs(
        `## ${heading}`,
        documentation,
        ['| Field | Meaning |', '| --- | --- |', ...members.map(row)].join('\n'),
      );
    }
    const entries = members
      .toSorted((a, b) => a.name.localeCompare(b.name, 'en'))
      .map((member) => paragraphs(`### ${name}.${member.name}`, fenced(member), explain(subject, member)));
    return paragraphs(`## ${heading}`, documentation, entries);
  }

  return PAGES.map(({ name, title }) => {
    const own = subjects.filter((subject) => pageOf(subject) === name);
    const objectsFirst = own.toSorted((a, b) => Number(b.kind === 'object') - Number(a.kind === 'object'));
    return { name, title, markdown: `${paragraphs(`# ${title}`, objectsFirst.map(write))}\n` };
  });
}
