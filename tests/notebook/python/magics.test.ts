import { describe, expect, test } from 'vitest';
import { translateMagics } from '../../../src/notebook/python/magics.ts';

const plain = (source: string) => translateMagics(source, 'plain');

describe('magics', () => {
  test.each([
    'text = """\n!pip install x\n%time 1\n"""',
    "text = r'''\\'''\n%%sql\n'''",
    'rest = (7\n  % 3)',
    'rest = 7 \\\n  % 3',
    'differs = [a  # ]\n  != b]',
    'text = "a\\\n!b"',
    'n %= 2\nm = n %k',
    'x = 1  # why?\n# really?',
    'pip = install = 1',
    'f(key=\n  "%s" % x)',
    'os.environ["JAVA_HOME"] == "x"',
    'broken = (1,\n%time 2',
    '',
  ])('%j has none', (source) => expect(plain(source)).toEqual({ code: source, passedOver: [], refused: [] }));

  test.each([
    '!pip install -q pyspark==3.5.0 findspark',
    '%pip install pyspark',
    'pip install pyspark',
    '!{sys.executable} -m pip install pyspark | tail -1',
    '! pip3 install \\\n  pyspark',
    '!sudo apt update && sudo apt install -y openjdk-17-jdk',
    '!apt-get install openjdk-8-jdk-headless -qq > /dev/null  # Java',
    '!wget -q https://archive.apache.org/dist/spark/spark-3.1.1/spark-3.1.1-bin-hadoop3.2.tgz',
    '!wget -q http://www.apache.org/dist/spark/$SPARK_VERSION/$SPARK_VERSION-bin-hadoop3.tgz',
    '!tar xf spark-3.1.1-bin-hadoop3.2.tgz',
    '!java -version',
    '!python --version',
    '!pip list | grep spark',
    '%sh pip install x\napt-get update',
    'dbutils.library.restartPython()',
    '%matplotlib inline',
    '%env JAVA_HOME=/usr/lib/jvm',
    'os.environ["SPARK_HOME"] = (\n  "/content/spark")',
    'import findspark',
    'findspark.init("spark-3.1.1-bin-hadoop3.2")',
    '%%bash\n# Set-up\napt-get update\npip install pyspark',
  ])('%j is passed over', (source) => {
    const { code, passedOver, refused } = plain(source);
    expect([code.trim(), passedOver.length, refused]).toEqual(['pass', 1, []]);
    expect(code.split('\n')).toHaveLength(source.split('\n').length);
  });

  test.each([
    '!ls',
    '!wget https://example.org/spark/data.csv',
    '!tar xf data.tgz',
    '!pip install x && rm -r out',
    'files = !ls',
    '%sh ls',
    '%sh\nls -l | wc',
    '%%bash\npip install x\nls',
  ])('%j has no shell', (source) => {
    expect(plain(source).refused).toEqual([{ line: 1, message: expect.stringContaining('no shell') }]);
  });

  test('keep their lines and indents', () => {
    const { code, passedOver, refused } = plain('# Timed\n%%time\nif x:\n  !pip install y\n  z = %time f(1)\n%cd ..');
    expect(code).toMatch(/^# Timed\npass\nif x:\n  pass\n  z = f\(1\)\nraise NotImplementedError\(.*%cd.*\)$/);
    expect([passedOver[0].line, refused[0].line]).toEqual([4, 6]);
  });

  test("hold the user's text as text", () => {
    const text = 'SELECT """, \'\\n\'\n';
    expect(plain(`%%sql\n${text}`).code).toContain(String.raw`.sql("\nSELECT \"\"\", '\\n'\n")`);
  });
});
