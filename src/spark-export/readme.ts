/** In an indented block a name is text, whatever it holds. */
function block(names: readonly string[]): string {
  return names.map((name) => `    ${name.replace(/\p{C}/gu, ' ')}`).join('\n') || 'None.';
}

export function readme(title: string, inputs: readonly string[], outputs: readonly string[]): string {
  return `# ${title.replace(/\p{C}/gu, ' ').replace(/[\\`*_[\]<>&#]/g, '\\$&')}

A Kindling notebook as an application for Spark 4. \`Main.scala\` has the notebook's steps, each with its cell and line,
and \`Support.scala\` the helpers that they call.

## Build and submit

Spark's own jars hold the compiler, so this needs only Java 17 or later and \`SPARK_HOME\`.

\`\`\`sh
java -cp "$SPARK_HOME/jars/*" scala.tools.nsc.Main -usejavacp -encoding UTF-8 -d job.jar Main.scala Support.scala
"$SPARK_HOME/bin/spark-submit" --master 'local[*]' --class Main job.jar --inputs data --out results
\`\`\`

| Argument | Meaning |
| --- | --- |
| \`--out FOLDER\` | Each output becomes a folder of part files in it. If one exists already, the job fails before it writes any |
| \`--inputs FOLDER\` | Where the inputs are, by their names |
| \`--input NAME LOCATION\` | Where one input is. It may be repeated, and an input that is a URL needs it |

A location is any path that Spark reads, such as \`hdfs://...\` or \`s3a://...\`. An input must be written like the file
that the notebook read, with the same columns.

In a standalone cluster's cluster mode, \`spark-submit\` exits with 0 even if the job fails. Check the driver's state, or
that each output has its \`_SUCCESS\`.

## Inputs

${block(inputs)}

## Outputs

${block(outputs)}
`;
}
