"""PySpark's functions that the engine lacks. They can be imported, and raise an error when they are called."""

from _kindling import missing

_KLL_STEMS = "merge_agg sketch_agg sketch_get_n sketch_get_quantile sketch_get_rank sketch_merge sketch_to_string"

_NAMES_BY_ADVICE = {
    "Count with count_distinct or approx_count_distinct.": """bitmap_and_agg bitmap_bit_position bitmap_bucket_number
        bitmap_construct_agg bitmap_count bitmap_or_agg count_min_sketch hll_sketch_agg hll_sketch_estimate hll_union
        hll_union_agg theta_difference theta_intersection theta_intersection_agg theta_sketch_agg theta_sketch_estimate
        theta_union theta_union_agg""",
    "Use percentile or percentile_approx.": " ".join(
        f"kll_{stem}_{kind}" for stem in _KLL_STEMS.split() for kind in ("bigint", "double", "float")
    ),
    "There is no variant type. Use from_json or get_json_object.": """is_variant_null parse_json schema_of_variant
        schema_of_variant_agg to_variant_object try_parse_json try_variant_get variant_get""",
    "Use Python's xml.etree in a udf.": """from_xml schema_of_xml to_xml xpath xpath_boolean xpath_double xpath_float
        xpath_int xpath_long xpath_number xpath_short xpath_string""",
    "There is no type for a time of day. Use a timestamp.": """current_time make_time time_diff time_trunc to_time
        try_to_time""",
    "There are no types for shapes. Keep the coordinates in columns.": """st_asbinary st_geogfromwkb st_geomfromwkb
        st_setsrid st_srid""",
    "Text always compares by its bytes. To ignore case, use lower.": "collate collation",
    "Use split or regexp_extract_all.": "sentences",
    "There is no Java. Write a udf.": "java_method reflect try_reflect",
    "To hide values, use sha2 or mask.": "aes_decrypt aes_encrypt try_aes_decrypt",
    "Compute the value as a column, and name that in partitionBy.": "bucket days hours months years",
    "Use input_file_name.": "input_file_block_length input_file_block_start",
    "There are no users. Use lit for a name.": "current_user session_user user",
    "Use lit(spark.version).": "version",
    "Use udf.": "arrow_udf ArrowUDFType",
    "Return an array from a udf, and explode it.": """arrow_udtf udtf AnalyzeArgument AnalyzeResult
        OrderingColumn PartitioningColumn SelectedColumn SkipRestOfInputTableException UserDefinedTableFunction""",
    "There are no user-defined types. Use a struct.": "unwrap_udt",
}

STAND_INS = missing.stand_ins("pyspark.sql.functions", {names: advice for advice, names in _NAMES_BY_ADVICE.items()})
