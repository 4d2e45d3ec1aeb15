import { KindlingError } from '../../core/common/errors.ts';
import { microsToMillis, millisToMicros, type Long } from '../../data/columns/values.ts';
import { findZone, type Zone } from './zones.ts';

// A zone's names in English, such as CET and Central European Standard Time.

type Style = 'short' | 'long';

/** Intl abbreviates a zone only for the places that use the abbreviation. */
const LOCALES: Record<Style, string[]> = {
  short: 'en-US en-GB en-AU en-NZ en-CA en-IN en-ZA en-SG en-HK ja id pt-BR'.split(' '),
  long: ['en-US'],
};

/** Java gives past times today's names, so these are asked first. */
const WINTER_AND_SUMMER = [Date.UTC(2025, 0, 15), Date.UTC(2025, 6, 15)];

const UNIVERSAL_NAMES = new Map([
  ['UTC', 'Coordinated Universal Time'],
  ['GMT', 'Greenwich Mean Time'],
]);

function askName(zone: Zone, instant: Long, style: Style): string {
  const today = WINTER_AND_SUMMER.find((millis) => zone.offsetAt(millisToMicros(millis)) === zone.offsetAt(instant));
  for (const locale of LOCALES[style]) {
    const format = new Intl.DateTimeFormat(locale, { timeZone: zone.region, timeZoneName: style });
    const parts = format.formatToParts(today ?? microsToMillis(instant));
    const name = parts.find(({ type }) => type === 'timeZoneName')!.value;
    if (!/\d/.test(name)) return name;
  }
  throw new KindlingError(
    `The pattern letter z is not supported for ${zone.id}, since this platform has no ${style} name for it. Use VV or XXX.`,
  );
}

const names = new Map<string, string>();

export function zoneName(zone: Zone, instant: Long, style: Style): string {
  if (!zone.region) return (style === 'long' && UNIVERSAL_NAMES.get(zone.id)) || zone.id;
  const key = `${zone.id} ${zone.offsetAt(instant)} ${style}`;
  if (!names.has(key)) names.set(key, askName(zone, instant, style));
  return names.get(key)!;
}

/** As in Java, a name stands for its region, and the date decides between standard and summer time. */
const REGIONS: [region: string, short: string, long: string][] = [
  ['America/Los_Angeles', 'PST PDT', 'Pacific Standard Time,Pacific Daylight Time'],
  ['America/Denver', 'MST MDT', 'Mountain Standard Time,Mountain Daylight Time'],
  ['America/Chicago', 'CST CDT', 'Central Standard Time,Central Daylight Time'],
  ['America/New_York', 'EST EDT', 'Eastern Standard Time,Eastern Daylight Time'],
  ['Europe/Paris', 'CET CEST', 'Central European Standard Time,Central European Summer Time'],
  ['Europe/Bucharest', 'EET EEST', 'Eastern European Standard Time,Eastern European Summer Time'],
  ['Asia/Tokyo', 'JST', 'Japan Standard Time'],
  ['UTC', 'UTC', 'Coordinated Universal Time'],
  ['GMT', 'GMT', 'Greenwich Mean Time'],
];

const REGION_OF_NAME: Record<Style, [name: string, region: string][]> = {
  short: REGIONS.flatMap(([region, short]) => short.split(' ').map((name): [string, string] => [name, region])),
  long: REGIONS.flatMap(([region, , long]) => long.split(',').map((name): [string, string] => [name, region])),
};

/** The zone whose name starts the text, and the length of that name. */
export function zoneAtStart(text: string, style: Style): [zone: Zone, length: number] | undefined {
  const upper = text.toUpperCase();
  const found = REGION_OF_NAME[style].find(([name]) => upper.startsWith(name.toUpperCase()));
  if (found) return [findZone(found[1])!, found[0].length];
  const unknown = (style === 'short' ? /^[A-Z]{3,5}\b/ : /^[A-Za-z ]+ Time\b/).exec(text);
  if (!unknown) return undefined;
  throw new KindlingError(
    `Reading the zone name '${unknown[0]}' is not supported, since several zones may share it. Replace it by an offset, and use XXX.`,
  );
}
