import { formatDuration, Progress } from '../cluster/progress';
import { paint } from './terminal';

const SHOWN = 6;
/** In a log: how long a wait may pass unmentioned, how often a changed one is mentioned, and how often an unchanged one. */
const [QUIET_MS, CHANGE_MS, HEARTBEAT_MS] = [2000, 10_000, 60_000];

/** Messages come from the cluster, and must not steer the terminal. */
export function printable(text: string): string {
  return text.replace(/(?![\n\t])\p{Cc}/gu, ' ');
}

/** On a terminal, what is waited for is redrawn in place. Anywhere else it is an occasional plain line. */
export class ProgressPrinter implements Progress {
  private readonly live: boolean;
  private drawnLines = 0;
  private since = performance.now();
  private logged?: { text: string; at: number };

  public constructor(private readonly out: NodeJS.WriteStream = process.stdout) {
    this.live = Boolean(out.isTTY) && process.env.TERM !== 'dumb';
  }

  public line(text: string): void {
    this.erase();
    this.out.write(`${printable(text)}\n`);
    [this.since, this.logged] = [performance.now(), undefined];
  }

  public warn(text: string): void {
    this.erase();
    process.stderr.write(`${paint(process.stderr).yellow('warning')} ${printable(text)}\n`);
  }

  public waiting(heading: string, details: readonly string[]): void {
    const now = performance.now();
    const more = details.length > SHOWN ? [`and ${details.length - SHOWN} more`] : [];
    const lines = [...details.slice(0, SHOWN), ...more].map((detail) => `  ${printable(detail).replace(/\s+/g, ' ')}`);
    const title = `${printable(heading)} (${formatDuration(now - this.since)})`;
    if (this.live) {
      this.erase();
      // A line that wraps could not be erased by counting.
      const [first, ...rest] = [title, ...lines].map((line) => line.slice(0, (this.out.columns || 80) - 1));
      this.out.write([first, ...rest.map(paint(this.out).dim), ''].join('\n'));
      this.drawnLines = 1 + rest.length;
      return;
    }
    const text = [heading, ...lines].join('\n');
    const due = this.logged
      ? this.logged.at + (this.logged.text === text ? HEARTBEAT_MS : CHANGE_MS)
      : this.since + QUIET_MS;
    if (now < due || lines.length === 0) return;
    this.out.write([title, ...lines, ''].join('\n'));
    this.logged = { text, at: now };
  }

  /** Takes the live lines off the terminal, before anyone else writes to it. */
  public erase(): void {
    if (this.drawnLines > 0) this.out.write(`\u001b[${this.drawnLines}A\u001b[J`);
    this.drawnLines = 0;
  }
}
