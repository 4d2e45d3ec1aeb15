// The files of the Scala application.
import type { Site } from '../../engine/core/common/site.ts';
import type { ScalaApplication } from '../application.ts';
import { markdownBlock, markdownText } from '../text/markdown.ts';
import { indent, scalaCall, scalaComment, scalaSeq, scalaString } from '../text/scala.ts';
import { HELPER_NAMES, HELPERS, type Helper, type Snippet, type Translation } from '../translation.ts';

export const MAIN_CLASS = 'Main';
export const SOURCE_FILES = ['Main.scala', 'Support.scala'];
const APPLICATION_FILES = [...SOURCE_FILES, 'README.md'];

const SOURCES = import.meta.glob<string>('./support/*.scala', { query: '?raw', import: 'default', eager: true });
const IMPORT = /^import .*\n/gm;

/** A method of the JVM has a limited size, so a long list is put together from several. */
const OUTPUTS_PER_LIST = 200;

function withDependencies(helpers: readonly Helper[]): Helper[] {
  const needed = new Set(helpers);
  for (const helper of needed) for (const other of HELPERS[helper].needs) needed.add(other);
  return HELPER_NAMES.filter((helper) => needed.has(helper));
}

/** One import line for each package, with every member that any of the sources imports from it. */
function mergedImports(sources: string[]): string[] {
  const members = new Map<string, Set<string>>();
  for (const [, from, listed] of sources.join('\n').matchAll(/^import ([\w.]+)\.\{?([^.}\n]+)\}?$/gm))
    members.set(from, new Set([...(members.get(from) ?? []), ...listed.split(', ')]));
  return Array.from(members, ([from, names]) => {
    const list = [...names].sort().join(', ');
    return `import ${from}.${/^\w+$/.test(list) ? list : `{${list}}`}`;
  }).sort();
}

function supportFile(helpers: readonly Helper[]): string {
  const sources = withDependencies(helpers).map((helper) => SOURCES[`./support/${helper}.scala`]);
  const heading = "// What Main.scala needs beyond Spark's own API, to give Kindling's answers.";
  return `${[[heading, ...mergedImports(sources)].join('\n'), ...sources.map((source) => source.replace(IMPORT, '').trim())].join('\n\n')}\n`;
}

function mainFile(
  title: string,
  { inputs, values, outputs, helpers }: Translation,
  describe: (site: Site) => string,
  caveats: readonly string[],
): string {
  const placed = ({ site, source }: Snippet): string => (site ? `${scalaComment(describe(site))}\n${source}` : source);
  const lists = Array.from({ length: Math.ceil(outputs.length / OUTPUTS_PER_LIST) }, (_, i) => {
    const listed = outputs.slice(i * OUTPUTS_PER_LIST, (i + 1) * OUTPUTS_PER_LIST);
    return `Seq(\n${indent(listed.map(placed).join(',\n'))}\n)`;
  });
  const members = [
    'private val spark = job.spark',
    ...values.map(placed),
    ...(lists.length > 1 ? lists.map((list, i) => `private def outputs_${i} = ${list}`) : []),
    `def outputs: Seq[Output] = ${lists.length > 1 ? lists.map((_, i) => `outputs_${i}`).join(' ++ ') : lists[0]}`,
  ];
  const body = members.map(indent).join('\n\n');
  const imports = [
    body.includes('new ALS()') && 'org.apache.spark.ml.recommendation.ALS',
    body.includes('Column]') && 'org.apache.spark.sql.Column',
    'org.apache.spark.sql.functions.{col, expr}',
    body.includes('ListMap[') && 'scala.collection.immutable.ListMap',
    ...helpers.filter((helper) => HELPERS[helper].addsMethods).map((helper) => `${helper}._`),
  ];
  const launch = scalaCall('Launch.run', [scalaString(title), 'args'], { inputs: scalaSeq(inputs.map(scalaString)) });
  return `${[`${title}, exported from Kindling for Spark 4.`, ...caveats].map((line) => scalaComment(line)).join('\n')}
${imports
  .filter(Boolean)
  .map((name) => `import ${name}`)
  .join('\n')}

object ${MAIN_CLASS} {
  def main(args: Array[String]): Unit =
${indent(indent(`${launch}(job => new Notebook(job).outputs)`))}
}

final class Notebook(job: Launch) {
${body}
}
`;
}

/** `describe` names a place in the notebook, for the generated comments. `caveats` head the source and the README. */
export function applicationOf(
  title: string,
  translation: Translation,
  describe: (site: Site) => string,
  caveats: readonly string[],
): ScalaApplication {
  const { inputs } = translation;
  const outputs = translation.outputs.map(({ name }) => name);
  const [main, support, guide] = APPLICATION_FILES;
  return {
    language: 'scala',
    mainFile: main,
    files: {
      [main]: mainFile(title, translation, describe, caveats),
      [support]: supportFile(translation.helpers),
      [guide]: readme(title, inputs, outputs, caveats),
    },
    inputs,
    outputs,
    newOutputs: translation.outputs.flatMap(({ name, mayExist }) => (mayExist ? [] : name)),
  };
}

function readme(
  title: string,
  inputs: readonly string[],
  outputs: readonly string[],
  caveats: readonly string[],
): string {
  return `# ${markdownText(title)}

A Kindling notebook as an application for Spark 4. \`Main.scala\` has the notebook's steps, each with its cell and line,
and \`Support.scala\` the helpers that they call.
${caveats.map((caveat) => `\n${markdownText(caveat)}\n`).join('')}
## Build and submit

Spark's own jars hold the compiler, so this needs only Java 17 or later and \`SPARK_HOME\`.

\`\`\`sh
java -cp "$SPARK_HOME/jars/*" scala.tools.nsc.Main -usejavacp -encoding UTF-8 -d job.jar Main.scala Support.scala
"$SPARK_HOME/bin/spark-submit" --master 'local[*]' --class Main job.jar --inputs data --out results
\`\`\`

| Argument | Meaning |
| --- | --- |
| \`--out FOLDER\` | Each output becomes a folder of part files in it. If one exists already, the job fails before it writes any, unless the notebook appends to it or ignores it |
| \`--inputs FOLDER\` | Where the inputs are, by their names |
| \`--input NAME LOCATION\` | Where one input is. It may be repeated, and an input that is a URL needs it |

A location is any path that Spark reads, such as \`hdfs://...\` or \`s3a://...\`. An input must be written like the file
that the notebook read, with the same columns.

In a standalone cluster's cluster mode, \`spark-submit\` exits with 0 even if the job fails. Check the driver's state, or
that each output has its \`_SUCCESS\`.

## Inputs

${markdownBlock(inputs)}

## Outputs

${markdownBlock(outputs)}
`;
}
