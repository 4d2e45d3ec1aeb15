// The forms that expressions are made of, by the family of their result. They are separated by `;`.
// `<name>` is an expression of that family or group, or one of those constants. `T` is the family of the result.

export const GROUPS: Record<string, string[]> = {
  exact: ['integer', 'decimal'],
  number: ['integer', 'decimal', 'floating'],
  time: ['date', 'timestamp', 'ntz'],
  clock: ['timestamp', 'ntz'],
  interval: ['months', 'duration'],
  bytes: ['string', 'binary'],
};

/** The families that Spark casts implicitly to each, or brings to one type with it. */
export const COERCIBLE: Record<string, string[] | undefined> = {
  integer: ['digits'],
  decimal: ['integer', 'digits'],
  floating: ['integer', 'decimal', 'digits'],
  string: ['integer', 'decimal', 'date', 'timestamp', 'boolean'],
  date: ['timestamp', 'ntz', 'day'],
  timestamp: ['date', 'ntz', 'day'],
  ntz: ['date', 'day'],
};

export const ZONES = [
  'UTC',
  'America/Los_Angeles',
  'Asia/Kolkata',
  'America/Sao_Paulo',
  'Australia/Lord_Howe',
  '-03:30',
];

function quoted(texts: string): string[] {
  return texts.split(';').map((text) => `'${text}'`);
}

export const CONSTANTS: Record<string, string[] | undefined> = {
  small: ['0', '1', '2', '3', '5', '-1', '-2', '10'],
  count: ['1', '2', '3'],
  places: ['0', '1', '2', '3', '6', '20', '-1', '-2', '-19'],
  base: ['2', '10', '16', '36', '-10'],
  compare: ['=', '!=', '<', '<=', '>', '>=', '<=>'],
  cast: ['CAST', 'try_cast'],
  integerType: ['TINYINT', 'SMALLINT', 'INT', 'BIGINT'],
  decimalType: ['5,2', '10,0', '18,6', '19,0', '25,10', '38,0', '38,18', '38,37', '3,3'].map(
    (size) => `DECIMAL(${size})`,
  ),
  floatingType: ['FLOAT', 'DOUBLE'],
  monthsType: ['YEAR', 'MONTH', 'YEAR TO MONTH'].map((fields) => `INTERVAL ${fields}`),
  durationType: ['DAY', 'HOUR', 'SECOND', 'DAY TO MINUTE', 'MINUTE TO SECOND'].map((fields) => `INTERVAL ${fields}`),
  unit: 'YEAR QUARTER MONTH WEEK DAY HOUR MINUTE SECOND MILLISECOND MICROSECOND'.split(' '),
  field: 'YEAR YEAROFWEEK QUARTER MONTH WEEK DAY DOW DOW_ISO DOY HOUR MINUTE'.split(' '),
  zone: quoted(ZONES.join(';')),
  weekday: quoted('Mon;TU;sunday'),
  timePattern: quoted(
    'yyyy-MM-dd;yyyy-MM-dd HH:mm:ss;yyyy-MM-dd HH:mm:ss.SSSSSS;d MMM yyyy h:mm a;yyyy-DDD;yy/M/d;yyyy-MM-dd HH:mmXXX',
  ),
  shownPattern: quoted('EEEE, MMMM d;G y QQQ;k K S;VV xx;O Z;E F'),
  numberFormat: quoted('999;S999.99;000D00MI;$9,999,990.0000PR;99999999999999999999.9S'),
  like: quoted('a%;%b%;_;%;a_c;%\\\\%;1%;_😀_'),
  regex: quoted('(a);([a-c]+);(\\\\d)\\\\d*;^(.);(\\\\s+);(?i)(É|A);(b*)$;(\\\\w+) ;(,)'),
  charset: quoted('UTF-8;UTF-16BE;UTF-16;ISO-8859-1'),
};

/** Forms for any family. In one form, each `U` is the same family, of any. */
export const GENERIC = `
  CASE WHEN <boolean> THEN <T> ELSE <T> END; CASE WHEN <boolean> THEN <T> WHEN <boolean> THEN <T> END;
  CASE <U> WHEN <U> THEN <T> ELSE <T> END; if(<boolean>, <T>, <T>); coalesce(<T>, <T>); coalesce(<T>, <T>, <T>);
  nullif(<T>, <T>); nvl2(<U>, <T>, <T>); greatest(<T>, <T>); least(<T>, <T>, <T>); array_max(<T[]>); array_min(<T[]>);
  try_element_at(<T[]>, <count>); get(<T[]>, <small>); named_struct('a', <T>, 'b', <U>).a; map('a', <T>, 'b', <T>)['b'];
  nvl(<T>, <T>); element_at(<T[]>, <small>); try_element_at(map(<same>, <T>), <same>);
  aggregate(<T[]>, 0, (n, x) -> n + 1, n -> if(n > 2, <T>, <T>))`;

export const ARRAY_FORMS = `
  array(<T>, <T>); array(<T>, <T>, <T>); sort_array(<T[]>); array_distinct(<T[]>); concat(<T[]>, <T[]>); reverse(<T[]>);
  slice(<T[]>, <count>, <count>); array_union(<T[]>, <T[]>); array_except(<T[]>, <T[]>); array_intersect(<T[]>, <T[]>);
  array_sort(<T[]>); array_compact(<T[]>); array_remove(<T[]>, <T>); array_append(<T[]>, <T>); array_insert(<T[]>, <small>, <T>);
  array_repeat(<T>, <small>); flatten(array(<T[]>, <T[]>)); transform(<T[]>, x -> coalesce(x, <T>)); filter(<T[]>, x -> x < <T>);
  zip_with(<T[]>, <T[]>, (x, y) -> if(<boolean>, x, y)); map_values(map(1, <T>, 2, <T>))`;

/** Negation and casts to timestamps take only narrow decimals, since Spark rounds or wraps the widest. */
export const FORMS: Record<string, string> = {
  integer: `
    (<integer> + <integer>); (<integer> - <integer>); (<integer> * <integer>); (<integer> % <integer>); (<exact> DIV <exact>);
    (- <integer>); abs(<integer>); pmod(<integer>, <integer>); try_add(<integer>, <integer>); try_subtract(<integer>, <integer>);
    try_multiply(<integer>, <integer>); try_mod(<integer>, <integer>); (<integer> & <integer>); (<integer> | <integer>);
    (<integer> ^ <integer>); (~ <integer>); shiftleft(<integer>, <integer>); shiftright(<integer>, <small>);
    shiftrightunsigned(<integer>, <small>); bit_count(<integer>); bit_get(<integer>, <count>); round(<integer>, <places>);
    bround(<integer>, <places>); ceil(<floating>); floor(<floating>); floor(<integer>); factorial(<integer>);
    width_bucket(<number>, <number>, <number>, <count>); <cast>(<number> AS <integerType>); <cast>(<digits> AS <integerType>);
    try_cast(<string> AS <integerType>); <cast>(<boolean> AS <integerType>); <cast>(<timestamp> AS <integerType>);
    <cast>(<interval> AS <integerType>); length(<bytes>); octet_length(<bytes>); bit_length(<bytes>); ascii(<string>);
    instr(<string>, <string>); locate(<string>, <string>, <small>); levenshtein(<string>, <string>); find_in_set(<string>, <string>);
    regexp_count(<string>, <regex>); regexp_instr(<string>, <regex>); crc32(<bytes>); hash(<U>); xxhash64(<U>); hash(<U>, <U[]>);
    year(<date>); quarter(<date>); month(<date>); day(<date>); dayofweek(<date>); weekday(<date>); dayofyear(<date>);
    weekofyear(<date>); hour(<clock>); minute(<clock>); second(<clock>); extract(<field> FROM <time>); extract(MONTH FROM <months>);
    extract(HOUR FROM <duration>); datediff(<date>, <date>); timestampdiff(<unit>, <time>, <time>); unix_date(<date>);
    unix_timestamp(<time>); unix_seconds(<timestamp>); unix_millis(<timestamp>); unix_micros(<timestamp>);
    (<months> DIV <months>); (<duration> DIV <duration>); size(<U[]>); array_position(<U[]>, <U>);
    nullifzero(<integer>); zeroifnull(<integer>); position(<string> IN <string>); json_array_length(to_json(<printable[]>))`,
  decimal: `
    (<decimal> + <exact>); (<exact> - <decimal>); (<decimal> * <exact>); (<decimal> / <exact>); (<exact> / <decimal>);
    (<decimal> % <exact>); pmod(<exact>, <decimal>); (- <d18>); abs(<d20>); try_add(<decimal>, <exact>);
    try_multiply(<decimal>, <decimal>); try_divide(<decimal>, <exact>); try_mod(<decimal>, <exact>); round(<decimal>, <places>);
    round(<decimal>); bround(<decimal>, <places>); ceil(<decimal>); floor(<decimal>); ceil(<exact>, <places>); floor(<number>, <places>);
    <cast>(<number> AS <decimalType>); <cast>(<digits> AS <decimalType>); try_cast(<boolean> AS <decimalType>);
    try_cast(<timestamp> AS <decimalType>); try_cast(<interval> AS <decimalType>); extract(SECOND FROM <clock>);
    extract(SECOND FROM <duration>); try_to_number(<digits>, <numberFormat>)`,
  floating: `
    (<floating> + <number>); (<number> - <floating>); (<floating> * <floating>); (<floating> / <number>); (<integer> / <integer>);
    (<floating> % <number>); pmod(<floating>, <floating>); try_divide(<number>, <floating>); (- <floating>); abs(<floating>);
    round(<floating>, <places>); bround(<floating>, <places>); rint(<number>); sign(<number>); sign(<interval>); sqrt(<number>);
    nanvl(<floating>, <floating>); <cast>(<number> AS <floatingType>); <cast>(<digits> AS <floatingType>);
    CAST(<timestamp> AS <floatingType>); CAST(<boolean> AS <floatingType>); months_between(<time>, <time>);
    try_divide(<months>, <months>); (<duration> / <duration>); degrees(<number>); radians(<number>)`,
  string: `
    CAST(<printable> AS STRING); concat(<string>, <string>); (<string> || <printable>); concat_ws(<string>, <string>, <string[]>);
    upper(<string>); lower(<string>); initcap(<string>); reverse(<string>); trim(<string>); ltrim(<string>); rtrim(<string>);
    trim(BOTH <string> FROM <string>); btrim(<string>, <string>); substring(<string>, <small>); substring(<string>, <integer>, <integer>);
    left(<string>, <integer>); right(<string>, <small>); lpad(<string>, <small>, <string>); rpad(<string>, <small>); repeat(<string>, <small>);
    replace(<string>, <string>, <string>); translate(<string>, <string>, <string>); overlay(<string>, <string>, <small>, <small>);
    substring_index(<string>, <string>, <small>); split_part(<string>, <string>, <count>); elt(<count>, <string>, <string>, <string>);
    soundex(<string>); mask(<string>); chr(<integer>); regexp_replace(<string>, <regex>, '[$1]'); regexp_extract(<string>, <regex>, 1);
    regexp_substr(<string>, <regex>); hex(<integer>); hex(<bytes>); bin(<integer>); conv(<digits>, <base>, <base>); base64(<bytes>);
    md5(<bytes>); sha1(<bytes>); sha2(<bytes>, 256); url_encode(<string>); try_url_decode(<string>); decode(<binary>, 'ISO-8859-1');
    format_number(<number>, <count>); to_char(<decimal>, <numberFormat>); format_string('%5s|%,d', <string>, <integer>);
    date_format(<time>, <timePattern>); date_format(<timestamp>, <shownPattern>); from_unixtime(<i32>); dayname(<date>); monthname(<date>);
    typeof(<U>); to_json(named_struct('a', <printable>)); to_csv(named_struct('a', <printable>, 'b', <string>));
    get_json_object(to_json(named_struct('a', <printable>)), '$.a'); array_join(<string[]>, <string>);
    array_join(split(<string>, <regex>), '/'); quote(<string>); space(<small>); try_validate_utf8(<string>);
    try_parse_url(concat('http://h/p?q=', <string>), 'QUERY', 'q'); format_string('%s %08d %x', <printable>, <i32>, <integer>)`,
  binary: `
    CAST(<string> AS BINARY); concat(<binary>, <binary>); encode(<string>, 'UTF-8'); unhex(hex(<binary>)); unbase64(base64(<binary>));
    try_to_binary(<string>, 'utf-8')`,
  boolean: `
    (<U> <compare> <U>); (<U> <compare> <U>); (<number> <compare> <number>); (<time> <compare> <time>); (<U[]> <compare> <U[]>);
    (<U> IN (<U>, <U>)); (<U> NOT IN (<U>, <U>, <U>)); (<number> IN (<number>, <number>)); (<U> BETWEEN <U> AND <U>); (<U> IS NULL);
    (<U> IS DISTINCT FROM <U>); (<boolean> AND <boolean>); (<boolean> OR <boolean>); (NOT <boolean>); isnan(<floating>);
    (<string> LIKE <like>); (<string> ILIKE <like>); (<string> RLIKE <regex>); contains(<bytes>, <bytes>); startswith(<string>, <string>);
    endswith(<string>, <string>); CAST(<number> AS BOOLEAN); try_cast(<string> AS BOOLEAN); array_contains(<U[]>, <U>);
    arrays_overlap(<U[]>, <U[]>); exists(<U[]>, x -> x = <U>); forall(<U[]>, x -> x >= <U>); luhn_check(<digits>);
    map_contains_key(map(<same>, 1), <same>); (struct(<U>, <string>) <compare> struct(<U>, <string>))`,
  date: `
    CAST(<time> AS DATE); <cast>(<day> AS DATE); to_date(<time>); (<date> + <i16>); (<date> - <small>); date_add(<date>, <i16>);
    date_sub(<date>, <i8>); add_months(<date>, <i16>); (<date> + <months>); (<date> - <months>); last_day(<date>);
    next_day(<date>, <weekday>); trunc(<date>, '<unit>'); make_date(<i16>, <count>, <count>); date_from_unix_date(<i16>)`,
  timestamp: `
    CAST(<time> AS TIMESTAMP); <cast>(<day> AS TIMESTAMP); <cast>(<integer> AS TIMESTAMP);
    <cast>(<floating> AS TIMESTAMP); CAST(<d5> AS TIMESTAMP); to_timestamp(<time>); try_to_timestamp(<day>);
    try_to_timestamp(<day>, <timePattern>); try_to_timestamp(date_format(<timestamp>, <timePattern>), <timePattern>);
    (<timestamp> + <interval>); (<timestamp> - <interval>); (<date> + <ds>); date_trunc('<unit>', <timestamp>);
    timestampadd(<unit>, <i16>, <timestamp>); from_utc_timestamp(<timestamp>, <zone>); to_utc_timestamp(<timestamp>, <zone>);
    timestamp_seconds(<number>); timestamp_millis(<integer>); timestamp_micros(<integer>);
    try_make_timestamp(2024, <i8>, <i8>, <i8>, <count>, <d5>); make_timestamp(2024, 3, 10, <count>, 30, 0, <zone>);
    (<timestamp> + make_interval(0, <small>, 0, <small>, <small>))`,
  ntz: `
    CAST(<time> AS TIMESTAMP_NTZ); <cast>(<day> AS TIMESTAMP_NTZ); to_timestamp_ntz(<day>); (<ntz> + <interval>); (<ntz> - <interval>);
    timestampadd(<unit>, <i16>, <ntz>); convert_timezone(<zone>, <zone>, <ntz>); convert_timezone(<zone>, <ntz>);
    try_make_timestamp_ntz(<i16>, <count>, <i8>, <count>, <small>, <d5>)`,
  months: `
    (<months> + <months>); (<months> - <months>); (<months> * <number>); (<months> / <number>); (- <months>); abs(<months>);
    try_add(<months>, <months>); try_multiply(<months>, <number>); make_ym_interval(<i16>, <integer>); CAST(<months> AS <monthsType>);
    <cast>(<exact> AS <monthsType>); try_cast(CAST(<months> AS STRING) AS <monthsType>)`,
  duration: `
    (<duration> + <duration>); (<duration> - <duration>); (<number> * <duration>); (<duration> / <number>); (- <duration>);
    abs(<duration>); try_subtract(<duration>, <duration>); try_divide(<duration>, <number>); (<time> - <time>); (<date> - <date>);
    make_dt_interval(<i16>, <integer>, <small>, <d5>); CAST(<duration> AS <durationType>); <cast>(<exact> AS <durationType>);
    try_cast(CAST(<duration> AS STRING) AS <durationType>)`,
};

/** Results that are only ever a query's columns. */
export const OUTERMOST = `
  <U[]>; str_to_map(<string>, ',', ' '); map_entries(map(<same>, <U>)); map_filter(map(<same>, <U>), (x, y) -> y > <U>);
  from_csv(<digits>, 'a <integerType>'); from_csv(<digits>, 'a <decimalType>'); from_csv(<day>, 'a TIMESTAMP'); CAST(<exact[]> AS ARRAY<<decimalType>>);
  from_json(to_json(struct(<dt>, <ts>, <ntz>)), 'dt DATE, ts TIMESTAMP, ntz TIMESTAMP_NTZ'); named_struct('a', <U>, 'b', <U[]>); map(<count>, <U>); map(<U>, <count>); arrays_zip(<U[]>, <U[]>);
  sequence(<count>, <i8>); sequence(<dt>, <dt>, INTERVAL 500 YEARS); from_json(to_json(array(<decimal>)), 'ARRAY<<decimalType>>'); hex(encode(<string>, <charset>)); hex(unhex(<digits>));
  hex(substring(<binary>, <small>, <small>)); hex(lpad(<binary>, <count>, <binary>)); split(<string>, <regex>, <small>);
  regexp_extract_all(<string>, <regex>); make_interval(<i8>, <i8>, <small>, <i16>, <integer>, <small>, <d5>)`;

/** Java and JavaScript may round the last digits of these differently. */
export const APPROXIMATE = `
  exp(<number>); expm1(<number>); ln(<number>); log10(<number>); log2(<number>); log1p(<number>); log(<number>, <number>);
  pow(<number>, <number>); cbrt(<number>); sin(<number>); cos(<number>); tan(<number>); cot(<number>); asin(<number>); acos(<number>);
  atan(<number>); atan2(<number>, <number>); sinh(<number>); cosh(<number>); tanh(<number>); asinh(<number>); acosh(<number>);
  atanh(<number>); hypot(<number>, <number>); sec(<number>); csc(<number>)`;

/** Aggregates whose result does not depend on the order of the rows. */
export const AGGREGATES = `
  count(<U>); min(<U>); max(<U>); sum(<exact>); sum(<decimal>); avg(<decimal>); sum(<mon>); avg(<hm>); avg(<i32>);
  try_sum(<i32>); try_avg(<d20>); count_if(<boolean>); bool_and(<boolean>); bool_or(<boolean>); bit_and(<integer>); bit_or(<integer>); bit_xor(<integer>);
  max_by(<U>, id); min_by(<U>, id)`;

export const GROUP_AGGREGATES = `${AGGREGATES};
  count(DISTINCT <U>); sum(DISTINCT <exact>); max(<U>) FILTER (WHERE <boolean>); sort_array(collect_list(<printable>));
  sort_array(collect_set(<printable>)); median(<i32>); median(<d5>); median(<mon>); percentile(<i16>, 0.25);
  percentile_disc(0.5) WITHIN GROUP (ORDER BY <i32>); mode() WITHIN GROUP (ORDER BY <printable>); listagg(s, '/') WITHIN GROUP (ORDER BY id)`;

export const APPROXIMATE_AGGREGATES = `
  sum(abs(<floating>)); avg(abs(<floating>)); stddev(<i16>); var_pop(<d5>); var_samp(<i8>); stddev_pop(<d18>); covar_pop(<d5>, id);
  regr_slope(<i16>, id); skewness(i16); kurtosis(d5); percentile_cont(0.3) WITHIN GROUP (ORDER BY <d18>)`;

/** These need an order without ties. */
export const ROW_FUNCTIONS = `
  row_number(); ntile(<count>); lag(<U>); lead(<U>, <count>); lag(<same>, 1, <same>); first_value(<U>); last_value(<U>) IGNORE NULLS;
  nth_value(<U>, <count>)`;

export const RANKS = 'rank(); dense_rank(); percent_rank(); cume_dist()';
