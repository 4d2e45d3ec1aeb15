"""How PySpark spells the parameters of the functions in the engine's table.

An annotation says how an argument is read. Each kind also takes a `Column`.

    none             text is the name of a column, and no constant is accepted
    ColumnOrNumber   the same, or a number
    ColumnOrBool     the same, or a boolean
    Callable         a function of columns, which is called once to build the expression
    Mapping          options
    any other        a constant, so that text is not a name
"""

_NAMES_BY_PARAMETERS = {
    "": """cume_dist curdate current_catalog current_database current_date current_schema current_timestamp
        current_timezone dense_rank e input_file_name localtimestamp monotonically_increasing_id now percent_rank pi
        rank row_number spark_partition_id""",
    "col": """abs acos acosh array_agg array_compact array_distinct array_max array_min array_size ascii asin asinh
        atan atanh avg base64 bin bit_and bit_count bit_length bit_or bit_xor bitwise_not bitwiseNOT bool_and
        bool_or cardinality cbrt char collect_list collect_set cos cosh cot count count_if crc32 csc day dayname
        dayofmonth dayofweek dayofyear degrees every exp explode explode_outer expm1 factorial flatten grouping hex
        hour initcap inline inline_outer isnan isnotnull isnull json_array_length json_object_keys kurtosis length
        ln log10 log1p log2 lower map_entries map_from_entries map_keys map_values max md5 mean median min minute
        month monthname negate negative nullifzero octet_length posexplode posexplode_outer positive product quarter
        quote radians reverse rint sec second sha sha1 sign signum sin sinh size skewness some soundex sqrt std
        stddev stddev_pop stddev_samp sum tan tanh timestamp_micros timestamp_millis timestamp_seconds toDegrees
        toRadians try_avg try_sum typeof unbase64 unhex unix_date unix_micros unix_millis unix_seconds upper var_pop
        var_samp variance weekday weekofyear year zeroifnull""",
    "*cols": "arrays_zip coalesce concat grouping_id hash named_struct stack xxhash64",
    "col1, col2": """array_except array_intersect array_union corr covar_pop covar_samp equal_null ifnull
        map_from_arrays nanvl nullif nvl""",
    "col1, col2, col3": "nvl2",
    "left, right": "contains try_add try_divide try_mod try_multiply try_subtract",
    "errMsg: str": "raise_error",
    "col, errMsg: str = None": "assert_true",
    # Numbers
    "col, scale: ColumnOrNumber = None": "bround ceil ceiling floor round",
    "col1: ColumnOrNumber, col2: ColumnOrNumber": "atan2 hypot pow power",
    "dividend: ColumnOrNumber, divisor: ColumnOrNumber": "pmod",
    "col, pos": "bit_get getbit",
    "col, numBits: int": "shiftleft shiftLeft shiftright shiftRight shiftrightunsigned shiftRightUnsigned",
    "col, fromBase: int, toBase: int": "conv",
    "col, d: int": "format_number",
    "v, min, max, numBucket: ColumnOrNumber": "width_bucket",
    "seed: int = None": "rand randn random uuid",
    "min: float, max: float, seed: int = None": "uniform",
    "length: int, seed: int = None": "randstr",
    # Aggregates and window functions
    "y, x": "regr_avgx regr_avgy regr_count regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy",
    "col, ord": "max_by min_by",
    "col, ignorenulls: bool = False": "first last",
    "col, ignoreNulls: ColumnOrBool = None": "any_value first_value last_value",
    "col, rsd: float = None": "approx_count_distinct approxCountDistinct",
    "col, percentage: Fractions, accuracy: int = 10000": "approx_percentile percentile_approx",
    "col, percentage: Fractions, frequency: int = 1": "percentile",
    "col, nBins": "histogram_numeric",
    "col, delimiter: str = None": "listagg string_agg",
    "col, offset: int = 1, default: Any = None": "lag lead",
    "n: int": "ntile",
    # Text
    "str": """char_length character_length is_valid_utf8 lcase make_valid_utf8 try_url_decode try_validate_utf8 ucase
        url_decode url_encode validate_utf8""",
    "n": "chr",
    "*inputs": "elt",
    "sep: str, *cols": "concat_ws",
    "format: str, *cols": "format_string",
    "format, *cols": "printf",
    "str, trim=None": "btrim",
    "str, len": "left right",
    "str, prefix": "startswith",
    "str, suffix": "endswith",
    "str, str_array": "find_in_set",
    "str, substr: str": "instr",
    "substr: str, str, pos: int = 1": "locate",
    "substr, str, start=None": "position",
    "str, pos, len=None": "substr",
    "str, pos: ColumnOrNumber, len: ColumnOrNumber": "substring",
    "str, delim: str, count: int": "substring_index",
    "src, delimiter, partNum": "split_part",
    "src, search, replace=None": "replace",
    "src, replace, pos: ColumnOrNumber, len: ColumnOrNumber = -1": "overlay",
    "srcCol, matching: str, replace: str": "translate",
    "col, len: int, pad: str": "lpad rpad",
    "col, n: ColumnOrNumber": "repeat",
    "col, charset: str": "decode encode",
    "left, right, threshold: int = None": "levenshtein",
    "url, partToExtract, key=None": "parse_url try_parse_url",
    "col, format": "to_char to_number to_varchar try_to_number",
    "col, format=None": "to_binary try_to_binary try_to_timestamp",
    # Patterns
    "str, pattern, escapeChar=None": "ilike like",
    "str, regexp": "regexp regexp_count regexp_like regexp_substr rlike",
    "str, regexp, idx: int = None": "regexp_extract_all regexp_instr",
    "str, pattern: str, idx: int": "regexp_extract",
    "string, pattern: str, replacement: str": "regexp_replace",
    "str, pattern: str, limit: ColumnOrNumber = -1": "split",
    "text, pairDelim=None, keyValueDelim=None": "str_to_map",
    # Dates and times
    "date": "last_day",
    "days": "date_from_unix_date",
    "start, days: ColumnOrNumber": "date_add date_sub dateadd",
    "start, months: ColumnOrNumber": "add_months",
    "end, start": "date_diff datediff",
    "date1, date2, roundOff: bool = True": "months_between",
    "date, dayOfWeek: str": "next_day",
    "date, format: str": "date_format trunc",
    "format: str, timestamp": "date_trunc",
    "field, source": "date_part datepart extract",
    "col, format: str = None": "to_date to_timestamp try_to_date",
    "timestamp, format=None": "to_timestamp_ltz to_timestamp_ntz to_unix_timestamp",
    "timestamp, format: str = 'yyyy-MM-dd HH:mm:ss'": "from_unixtime",
    "timestamp, tz: str": "from_utc_timestamp to_utc_timestamp",
    "unit: str, quantity, ts": "timestamp_add",
    "unit: str, start, end": "timestamp_diff",
    "year, month, day": "make_date",
    "years, months, days, hours, mins, secs, timezone=None": "make_timestamp_ltz try_make_timestamp_ltz",
    "years=None, months=None": "make_ym_interval",
    "days=None, hours=None, mins=None, secs=None": "make_dt_interval",
    "years=None, months=None, weeks=None, days=None, hours=None, mins=None, secs=None": """make_interval
        try_make_interval""",
    "timeColumn, gapDuration: str": "session_window",
    "windowColumn": "window_time",
    # Arrays and maps
    "col, value: Any": "array_append array_contains array_position array_prepend map_contains_key",
    "col, element: Any": "array_remove",
    "col, extraction: Any": "element_at",
    "col, extraction": "try_element_at",
    "col, index: ColumnOrNumber": "get",
    "col, count: ColumnOrNumber": "array_repeat",
    "arr, pos: ColumnOrNumber, value: Any": "array_insert",
    "col, delimiter: str, null_replacement: str = None": "array_join",
    "a1, a2": "arrays_overlap",
    "x, start: ColumnOrNumber, length: ColumnOrNumber": "slice",
    "start, stop, step=None": "sequence",
    "col, asc: bool = True": "sort_array",
    "col, seed: int = None": "shuffle",
    "col, f: Callable": "exists filter forall map_filter transform transform_keys transform_values",
    "col, comparator: Callable = None": "array_sort",
    "col, initialValue, merge: Callable, finish: Callable = None": "aggregate reduce",
    "left, right, f: Callable": "zip_with",
    "col1, col2, f: Callable": "map_zip_with",
    # JSON and CSV
    "col, path: str": "get_json_object",
    "col, *fields: str": "json_tuple",
    "col, schema: Schema, options: Mapping = None": "from_csv from_json",
    "col, options: Mapping = None": "to_csv to_json",
    "csv: str, options: Mapping = None": "schema_of_csv",
    "json: str, options: Mapping = None": "schema_of_json",
}

PARAMETERS = {name: parameters for parameters, names in _NAMES_BY_PARAMETERS.items() for name in names.split()}

ENGINE_NAMES = {
    "approxCountDistinct": "approx_count_distinct",
    "bitwise_not": "~",
    "bitwiseNOT": "~",
    "mean": "avg",
    "negate": "negative",
    "pow": "power",
    "random": "rand",
    "shiftLeft": "shiftleft",
    "shiftRight": "shiftright",
    "shiftRightUnsigned": "shiftrightunsigned",
    "toDegrees": "degrees",
    "toRadians": "radians",
}
