// The files of a Python notebook's job.
import type { PythonApplication } from '../application.ts';
import { markdownBlock, markdownText } from '../text/markdown.ts';

export const LAUNCHER = 'launch.py';
export const PROGRAM = 'program.py';

const JOB_FOLDER = './job/';
const JOB_FILES = Object.entries(
  import.meta.glob<string>('./job/**/*.py', { query: '?raw', import: 'default', eager: true }),
).map(([path, text]) => [path.slice(JOB_FOLDER.length), text]);

/** The modules that a job brings, so that the user's own cannot have these names. */
export const RESERVED_MODULES = ['kindling_job', 'launch', 'program'];

/** What a control was set to. `control` is its type, label and first value, and `count` tells like controls apart. */
export interface Choice {
  cellStart: number;
  control: unknown[];
  count: number;
  value: unknown;
}

export interface Program extends Pick<PythonApplication, 'inputs' | 'outputs' | 'newOutputs' | 'texts' | 'cellStarts'> {
  source: string;
  /** The user's own modules, by path. */
  modules: Record<string, string>;
  /** Whether it takes `spark` or `sc` as given. */
  usesSession: boolean;
  choices: Choice[];
}

export function pythonApplication(title: string, program: Program): PythonApplication {
  const { source, modules, usesSession, choices, ...facts } = program;
  const cellStarts = facts.cellStarts.map(({ line }) => line);
  const settings = {
    title,
    usesSession,
    newOutputs: facts.newOutputs,
    cellStarts,
    choices,
    modules: Object.keys(modules),
  };
  return {
    language: 'python',
    mainFile: PROGRAM,
    files: {
      ...modules,
      [PROGRAM]: source,
      ...Object.fromEntries(JOB_FILES),
      'kindling_job/settings.json': `${JSON.stringify(settings, null, 2)}\n`,
      'README.md': readme(title, facts),
    },
    ...facts,
  };
}

function readme(title: string, { inputs, outputs }: Pick<Program, 'inputs' | 'outputs'>): string {
  return `# ${markdownText(title)}

A Kindling notebook as a program for PySpark 4. \`${PROGRAM}\` has the notebook's cells. \`${LAUNCHER}\` runs it with its
files where the arguments say, and with Spark's master as it was submitted.

## Submit

The driver and the executors need Python 3.10 or later, with the packages that the program imports.

\`\`\`sh
python3 -m zipfile -c job.zip *.py */
"$SPARK_HOME/bin/spark-submit" --master 'local[*]' --py-files job.zip ${LAUNCHER} --inputs ../data --out ../results
\`\`\`

| Argument | Meaning |
| --- | --- |
| \`--out FOLDER\` | Gets what the program writes under a relative name. Nothing that was there before the job is overwritten |
| \`--inputs FOLDER\` | Where the inputs are, by their names. They are only read |
| \`--input NAME LOCATION\` | Where one input, or a folder of them, is. It may be repeated. The job fails if it never reads the name |
| \`--samples FOLDER\` | Where the names that start with \`samples/\` are |
| \`--script NAME\` | The program's \`__file__\`, as a name among the inputs |
| \`--arg=VALUE\` | An argument for the program. It may be repeated |

A location is any path that Spark reads, such as \`hdfs://...\` or \`s3a://...\`. Paths that the program computes are
mapped too, though the lists below lack them.

## Inputs

${markdownBlock(inputs)}

## Outputs

${markdownBlock(outputs)}
`;
}
