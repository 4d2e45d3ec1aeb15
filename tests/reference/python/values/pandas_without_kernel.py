"""Stands in for the kernel, under CPython: what Python packs for the engine is read straight back."""

import json
from functools import partial
from itertools import pairwise

from _kindling.udfs import definitions, vectorized
from _kindling.udfs.batches import BatchFunction
from _kindling.values import buffers, creation, into_pandas, type_to_engine, unpacking
from _kindling.values.coercion import ArrowCoercion
from _kindling.values.from_pandas import read_table
from _kindling.values.schemas import Layout
from _kindling.values.settings import PandasSettings
from pyspark.sql.types import ArrayType, StructType
from pyspark.sql.udf import PandasUDFType, pandas_udf

spark = None


def read_runs(reader, is_text):
    offsets, content = reader.next(), reader.next().tobytes()
    return [content[start:end].decode() if is_text else content[start:end] for start, end in pairwise(offsets)]


unpacking._read_strings = read_runs
definitions.arrow_settings = lambda: settings._replace(uses_arrow=True)


def with_schema(packed, schema):
    header = buffers.BufferWriter()
    header.add_bytes(json.dumps(type_to_engine(schema)["fields"]).encode())
    return header.finish() + packed


def as_batch(rows, schema, coercion=None):
    return with_schema(Layout.declared(schema, False).pack(rows, coercion), schema)


def configure(zone, uses_arrow):
    global settings
    settings = PandasSettings(zone, uses_arrow)


def from_pandas(table, schema=None):
    records, declared, coercion = read_table(table, schema, settings)
    layout = creation.layout_of(records, declared, not coercion)
    return layout.schema.simpleString(), unpacking.unpack_rows(
        with_schema(layout.pack(records, coercion), layout.schema)
    )


def to_pandas(rows, schema):
    return into_pandas.table_of(schema, unpacking.unpack_columns(as_batch(rows, schema)).columns, len(rows), settings)


def run(apply, result, rows, schema):
    packed = BatchFunction("f", apply, result, True)(as_batch(rows, schema))
    return unpacking.unpack_columns(with_schema(packed, StructType().add("result", result))).columns[0]


def call(function, result, rows, schema):
    kind = pandas_udf(function, result).evalType
    if kind == PandasUDFType.GROUPED_AGG:
        rows, schema = [(rows,)], StructType().add("rows", ArrayType(schema))
    return run(definitions.applier(function, kind, result, ()), result, rows, schema)


def apply_to_group(function, result, rows, schema):
    apply = partial(vectorized.for_groups, function, result, definitions.arrow_settings())
    group = StructType().add("rows", ArrayType(schema)).add(schema[0])
    return run(apply, ArrayType(result), [(rows, rows[0][0])], group)[0]


def map_partition(function, result, rows, schema):
    output = vectorized.for_partition(function, schema, result, definitions.arrow_settings(), rows)
    return unpacking.unpack_rows(as_batch(list(output), result, ArrowCoercion("f returned")))
