import { defineTask } from '../../../engine/core/executor/task.ts';
import { packColumn } from '../../../engine/data/columns/build.ts';
import type { Field } from '../../../engine/data/columns/types.ts';
import type { Value } from '../../../engine/data/columns/values.ts';
import {
  contentText,
  JsonNumber,
  JsonObject,
  parseFirstJson,
  type Json,
} from '../../../engine/sql/formats/json-text.ts';
import { JsonConverter } from '../../../engine/sql/functions/json-reading.ts';
import { inSessionZone } from '../../../engine/sql/values/session-zone.ts';
import { failingFast, keepsBadRecord, misfit, UNCHECKED } from './bad-records.ts';
import { eachRecord, NOT_JSON, openJson, type JsonSplit } from './json-records.ts';
import { jsonOptionsOf, type JsonOptions } from './options.ts';
import type { NotedBatch, RowRequest } from './reading.ts';
import type { Records } from './records.ts';

const HAS_MORE = 'has more after its first JSON value, which Spark ignores';

interface ReadColumn extends Field {
  /** Its position among those that are kept, or -1 for one that is only checked. */
  position: number;
  read: (json: Json) => Value | undefined;
}

class JsonRows {
  readonly values: Value[][];
  rows = 0;
  private readonly columns = new Map<string, ReadColumn>();
  private readonly converter: JsonConverter;
  private readonly corruptPosition: number;
  /** The text of each array and object in the record. It is kept from the first time that a column needs one. */
  private sources: Map<Json, string> | undefined;
  private needsSources = false;

  constructor(
    { schema, kept }: RowRequest,
    private readonly options: JsonOptions,
    private readonly records: Records,
    private readonly isFile: boolean,
  ) {
    this.values = kept.map(() => []);
    this.converter = new JsonConverter(options.times, options.syntax.allowNonNumericNumbers!, (json) =>
      this.textOf(json),
    );
    this.corruptPosition = kept.findIndex((position) => schema[position].name === options.corruptName);
    const positions = new Map(kept.map((position, i) => [position, i]));
    schema.forEach((field, i) => {
      if (field.name === options.corruptName || (!positions.has(i) && options.mode === 'permissive')) return;
      this.columns.set(field.name, {
        ...field,
        position: positions.get(i) ?? -1,
        read: this.converter.readerOf(field.type),
      });
    });
  }

  add(text: string): void {
    const { records, options, values, rows: first } = this;
    this.sources?.clear();
    const { json, isAlone } = parseFirstJson(text, options.syntax, this.sources);
    const objects = Array.isArray(json) ? json : [json];
    const isObjects = objects.every((object) => object instanceof JsonObject);
    const unfit: ReadColumn[] = [];
    for (const object of isObjects ? objects : [new JsonObject([])]) this.addRow(object, unfit);
    if (this.needsSources && !this.sources) {
      [this.sources, this.rows] = [new Map(), first];
      return this.add(text);
    }
    const used = unfit.find(({ position }) => position >= 0);
    if (isObjects && !isAlone) {
      const advice = options.isMultiLine
        ? 'If each line is a record, leave multiLine out.'
        : 'Give each record its own line.';
      records.note([HAS_MORE, advice], text);
    }
    if (!used && unfit.length > 0) records.note(UNCHECKED, text);
    if (isObjects && !used) return;
    if (!keepsBadRecord(records, options.mode, text, used ? misfit(used) : NOT_JSON)) this.rows = first;
    else if (this.corruptPosition >= 0) values[this.corruptPosition].fill(text, first, this.rows);
  }

  private addRow({ entries }: JsonObject, unfit: ReadColumn[]): void {
    const { values, converter } = this;
    const row = this.rows++;
    for (const column of values) column[row] = null;
    for (const [name, json] of entries) {
      const column = this.columns.get(name);
      if (!column) continue;
      converter.isPartial = false;
      const value = column.read(json);
      if (value === undefined || converter.isPartial) unfit.push(column);
      if (value !== undefined && column.position >= 0) values[column.position][row] = value;
    }
  }

  /** Read as a string, a value keeps the text that it has in a file. */
  private textOf(json: Json): string {
    if (typeof json !== 'object' || !this.isFile) return contentText(json);
    if (json instanceof JsonNumber) return json.text;
    this.needsSources = true;
    return this.sources?.get(json) ?? '';
  }
}

export const readJsonRows = defineTask(
  'files.parseSparkJson',
  async (task, request: RowRequest, split: JsonSplit): Promise<NotedBatch> => {
    const { schema, kept, timeZone } = request;
    const options = jsonOptionsOf(request.options);
    const records = await openJson(task, split, options);
    const parsed = new JsonRows(request, options, records, 'source' in split);
    await failingFast(task, split, () =>
      inSessionZone(timeZone, () => eachRecord(task, records, (text) => parsed.add(text))),
    );
    const rows = (task.rows = parsed.rows);
    const columns = parsed.values.map((values, i) => packColumn(task, schema[kept[i]].type, values.slice(0, rows)));
    return { rows, columns, report: records.report() };
  },
);
