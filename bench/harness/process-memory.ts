// Only Linux keeps a process's peak, which polling its size would miss. Elsewhere these give NaN.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

function statusBytes(pid: number, field: string): number {
  const path = `/proc/${pid}/status`;
  const status = existsSync(path) ? readFileSync(path, 'utf8') : '';
  return Number(new RegExp(`^${field}:\\s*(\\d+) kB`, 'm').exec(status)?.[1]) * 1024;
}

export function residentBytes(pid: number): number {
  return statusBytes(pid, 'VmRSS');
}

export function peakBytes(pid: number): number {
  return statusBytes(pid, 'VmHWM');
}

/** Makes the peak start again from the present size. */
export function forgetPeak(pid: number): void {
  if (process.platform === 'linux') writeFileSync(`/proc/${pid}/clear_refs`, '5');
}
