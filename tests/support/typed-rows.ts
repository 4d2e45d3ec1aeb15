/** Each column's type, and its values as a cast to text writes them: the least, the greatest and an ordinary one. */
export const TYPED_COLUMNS: Record<string, [type: string, ...texts: string[]]> = {
  tiny: ['tinyint', '-128', '127', '1'],
  small: ['smallint', '-32768', '32767', '2'],
  whole: ['int', '-2147483648', '2147483647', '3'],
  single: ['float', '-3.4028235E38', 'Infinity', '0.1'],
  price: ['decimal(6,3)', '-999.999', '999.999', '1.230'],
  amount: ['decimal(18,2)', '-9999999999999999.99', '9999999999999999.99', '0.10'],
  wide: [
    'decimal(38,18)',
    `-${'9'.repeat(20)}.${'9'.repeat(18)}`,
    `${'9'.repeat(20)}.${'9'.repeat(18)}`,
    '0.000000000000000001',
  ],
  bytes: ['binary', '', 'é, "x"', 'NA'],
  local: ['timestamp_ntz', '1500-01-01 00:00:00', '9999-12-31 23:59:59.999999', '2024-03-10 02:30:00'],
  months: [
    'interval year to month',
    "INTERVAL '-1-2' YEAR TO MONTH",
    "INTERVAL '100-0' YEAR TO MONTH",
    "INTERVAL '0-0' YEAR TO MONTH",
  ],
  span: [
    'interval hour to second',
    "INTERVAL '-01:02:03.000004' HOUR TO SECOND",
    "INTERVAL '9000000:00:00.000001' HOUR TO SECOND",
    "INTERVAL '00:00:01' HOUR TO SECOND",
  ],
};

const rows = [0, 1, 2, 3].map((row) => {
  const values = Object.entries(TYPED_COLUMNS).map(([name, [type, ...texts]]) => {
    const text = row < texts.length ? `'${texts[row].replaceAll("'", "\\'")}'` : 'NULL';
    return `CAST(${text} AS ${type}) AS ${name}`;
  });
  return `SELECT ${row}L AS n, ${values.join(', ')}`;
});

/** A query for those values, a row of nulls, and nested columns made of them. */
export const TYPED_ROWS = `
  SELECT *, array(wide, NULL) AS list,
    CASE WHEN n < 2 THEN map(DATE '2024-01-02', price, DATE '2024-01-01', NULL) WHEN n = 2 THEN map() END AS byDay,
    named_struct('bytes', X'00FF', 'span', span, 'keys', map(2.50, local, 1.00, local)) AS pair
  FROM (${rows.join(' UNION ALL ')})`;
