// Notebooks in the shapes in which these programs save them, with the faults that their files have.

/** A red square. */
export const PNG =
  'iVBORw0KGgoAAAANSUhEUgAAABAAAAAQCAIAAACQkWg2AAAAFklEQVR4nGO4o6FBEmIY1TCqYfhqAAAyBCwQhCQ/2gAAAABJRU5ErkJggg==';

export const PYTHON_3 = {
  kernelspec: { display_name: 'Python 3 (ipykernel)', language: 'python', name: 'python3' },
  language_info: { file_extension: '.py', name: 'python', version: '3.11.4' },
};

const linesOf = (text: string) => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

export const proseCell = (id: string, text: string, more = {}) => ({
  cell_type: 'markdown',
  id,
  metadata: {},
  source: linesOf(text),
  ...more,
});

export const codeCell = (id: string, text: string, more = {}) => ({
  cell_type: 'code',
  execution_count: null,
  id,
  metadata: {},
  outputs: [],
  source: linesOf(text),
  ...more,
});

export const printed = (text: string) => ({ name: 'stdout', output_type: 'stream', text: linesOf(text) });

export const jupyterFile = (cells: object[], metadata: object = PYTHON_3) =>
  `${JSON.stringify({ cells, metadata, nbformat: 4, nbformat_minor: 5 }, undefined, 1)}\n`;

export const FROM_JUPYTER = jupyterFile([
  proseCell('title', '# Lab 1 é\n\n![plan](attachment:my%20plan.png)\n\n```python\nshown\n```\n', {
    attachments: { 'my plan.png': { 'image/png': PNG } },
  }),
  proseCell('empty', ''),
  { cell_type: 'raw', id: 'raw', metadata: { raw_mimetype: 'text/latex' }, source: ['\\newpage\n', '```'] },
  codeCell('sum', '%%time\ntotal = 1 + 1\nprint(total)', {
    execution_count: 7,
    metadata: { nbgrader: { grade_id: 'q1', solution: true }, tags: ['graded'] },
    outputs: [printed('2\n')],
  }),
  codeCell('query', '%%sql best <<\nSELECT 1'),
  codeCell('line', '%sql SELECT 1\nx = 2'),
]);

/** Format 4.0, whose cells may have no `id`, though some that Colab writes do. */
export const FROM_COLAB = JSON.stringify(
  {
    nbformat: 4,
    nbformat_minor: 0,
    metadata: { colab: { provenance: [] }, kernelspec: { name: 'python3', display_name: 'Python 3' } },
    cells: [
      { cell_type: 'markdown', source: ['Hello'], metadata: { id: 'aB3' }, id: 'aB3' },
      {
        cell_type: 'code',
        source: ['!pip install pyspark\r\n', '1'],
        metadata: { id: 'cD4', outputId: 'x' },
        outputs: [{ output_type: 'execute_result', data: { 'text/plain': ['1'] }, metadata: { tags: [] } }],
      },
    ],
  },
  undefined,
  2,
);

export const FROM_KAGGLE = JSON.stringify({
  metadata: { kernelspec: { language: 'python', name: 'python3' }, kaggle: { accelerator: 'none' } },
  nbformat_minor: 4,
  nbformat: 4,
  cells: [
    { cell_type: 'markdown', source: 'a\nb', metadata: {}, execution_count: null, outputs: [] },
    { cell_type: 'code', source: 'x = 1\nx', metadata: { trusted: true }, execution_count: null, outputs: [] },
  ],
});

export function fromDatabricks(language: string, ...sources: string[]): string {
  const cells = sources.map((source, i) => ({
    cell_type: 'code',
    execution_count: 0,
    metadata: { 'application/vnd.databricks.v1+cell': { nuid: `n${i}`, showTitle: false } },
    outputs: [],
    source: linesOf(source),
  }));
  const metadata = { 'application/vnd.databricks.v1+notebook': { language, notebookName: 'lab' } };
  return JSON.stringify({ cells, metadata, nbformat: 4, nbformat_minor: 0 }, undefined, 1);
}
