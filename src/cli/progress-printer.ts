import { formatDuration, Progress, WaveResult } from '../cluster/progress';
import { Finding } from '../findings/finding';
import { count } from '../findings/wording';
import { printable } from '../manifest/printable';
import { Io, Output } from './io';
import { paint, printableLines, printFindings, printMessage } from './terminal';

const SHOWN = 6;
/** In a log: how long a wait may pass unmentioned, and how often a changed and an unchanged one are mentioned. */
const [QUIET_MS, CHANGE_MS, HEARTBEAT_MS] = [2000, 10_000, 60_000];

interface Wait {
  readonly since: number;
  /** A heading, and the details below it. */
  lines: readonly string[];
  logged?: { text: string; at: number };
}

/** On a terminal, what is waited for is redrawn in place. Anywhere else it is an occasional plain line. */
export class ProgressPrinter implements Progress {
  private readonly live: boolean;
  private readonly waits = new Map<string, Wait>();
  private readonly warned = new Set<string>();
  private drawnLines = 0;

  public constructor(
    private readonly io: Pick<Io, 'stderr' | 'env' | 'clock'>,
    private readonly out: Output,
  ) {
    this.live = Boolean(out.isTTY) && io.env.TERM !== 'dumb';
  }

  public line(text: string): void {
    this.erase();
    this.out.write(`${printableLines(text)}\n`);
  }

  /** Each text once: the server repeats its warnings for the dry run and for every retry. */
  public warn(text: string): void {
    if (this.warned.has(text)) return;
    this.warned.add(text);
    this.report('warning', text);
  }

  public report(severity: 'error' | 'warning', text: string): void {
    this.erase();
    printMessage(this.io, severity, text);
  }

  public findings(findings: readonly Finding[]): void {
    this.erase();
    printFindings(this.io, findings);
  }

  public waiting(title: string, activity: string, details: readonly string[]): void {
    const now = this.io.clock.now();
    const wait = this.waits.get(title) ?? { since: now, lines: [] };
    this.waits.set(title, wait);
    const more = details.length > SHOWN ? [`and ${details.length - SHOWN} more`] : [];
    const shown = [...details.slice(0, SHOWN), ...more].map((detail) => `  ${printable(detail.replace(/\s+/g, ' '))}`);
    const heading = printable(`${title}: ${activity}`);
    wait.lines = [`${heading} (${formatDuration(now - wait.since)})`, ...shown];
    if (this.live) return this.draw();

    const text = [heading, ...shown].join('\n');
    const interval = wait.logged?.text === text ? HEARTBEAT_MS : CHANGE_MS;
    const due = wait.logged ? wait.logged.at + interval : wait.since + QUIET_MS;
    if (now < due || shown.length === 0) return;
    this.out.write(`${wait.lines.join('\n')}\n`);
    wait.logged = { text, at: now };
  }

  public ended(title: string, result?: WaveResult): void {
    this.waits.delete(title);
    if (!result) return this.erase();
    const { outcome, objects, elapsedMs } = result;
    const ending = outcome === 'sent' ? 'applied, not waited for' : `${outcome} in ${formatDuration(elapsedMs)}`;
    this.line(`${title}: ${count(objects, 'object')} ${ending}`);
  }

  /** Takes the live lines off the terminal, before anyone else writes to it. */
  public erase(): void {
    if (this.drawnLines > 0) this.out.write(`\u001b[${this.drawnLines}A\u001b[J`);
    this.drawnLines = 0;
  }

  /** Lines that wrap, or scroll off the top, could not be erased by counting. */
  private draw(): void {
    this.erase();
    const { dim } = paint(this.out, this.io.env);
    const linesEach = this.waits.size === 1 ? Infinity : 2;
    const lines = [...this.waits.values()].flatMap((wait) => {
      const [heading, ...details] = wait.lines
        .slice(0, linesEach)
        .map((line) => line.slice(0, (this.out.columns || 80) - 1));
      return [heading, ...details.map(dim)];
    });
    this.out.write(`${lines.join('\n')}\n`);
    this.drawnLines = lines.length;
  }
}
