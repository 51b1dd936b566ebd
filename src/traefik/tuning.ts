import { Duration } from 'cdk8s';
import { PropChecker } from '../common/prop-checker';
import { ComputeResources } from '../common/props';
import { checkSeconds } from '../common/seconds';
import { matching } from '../manifest/value-syntax';
import { Syntax } from '../manifest/syntax';

/** How long Traefik waits for clients, on every entry point. */
export interface TraefikTimeouts {
  /**
   * The time to read a whole request, and so the longest upload. Zero is no limit.
   * @default Duration.seconds(60)
   */
  readonly read?: Duration;
  /**
   * The time to write a whole response. Zero is no limit.
   * @default - no limit
   */
  readonly write?: Duration;
  /**
   * How long an unused connection stays open. Keep it above that of a load balancer in front.
   * @default Duration.seconds(180)
   */
  readonly idle?: Duration;
  /**
   * How long a stopping pod still accepts requests, while nodes and load balancers notice that it is going.
   * @default - 5 seconds for `Traefik`, and none for `TraefikWithPersistentAcme`
   */
  readonly drain?: Duration;
  /**
   * How long it then lets requests finish. The pod's grace period grows to fit.
   * @default Duration.seconds(10)
   */
  readonly shutdown?: Duration;
}

/** How much Traefik says about itself. */
export enum TraefikLogLevel {
  /** Everything. */
  DEBUG = 'DEBUG',
  /** Also starts, stops and certificate orders. */
  INFO = 'INFO',
  /** Warnings and errors. */
  WARN = 'WARN',
  /** Errors alone. */
  ERROR = 'ERROR',
}

/** Which requests are logged, and what of each. */
export interface TraefikAccessLogOptions {
  /**
   * Only responses with these statuses, such as `['404', '500-599']`.
   * @default - every request
   */
  readonly statusCodes?: string[];
  /**
   * The headers to record, such as `User-Agent`. Only JSON has room for any but that and `Referer`.
   * @default - none
   */
  readonly headers?: string[];
}

/** What Traefik writes to standard output. */
export interface TraefikLogOptions {
  /**
   * How much it says about itself.
   * @default TraefikLogLevel.INFO
   */
  readonly level?: TraefikLogLevel;
  /**
   * Writes each line as JSON.
   * @default false
   */
  readonly json?: boolean;
  /**
   * Logs requests. `{}` logs them all.
   * @default - none are logged
   */
  readonly access?: TraefikAccessLogOptions;
}

/** A HorizontalPodAutoscaler. It needs the metrics API, which metrics-server provides. */
export interface TraefikAutoscaling {
  /** The most pods. */
  readonly maxReplicas: number;
  /**
   * The fewest pods.
   * @default 2
   */
  readonly minReplicas?: number;
  /**
   * The CPU use to aim for, as a percentage of what `resources` requests.
   * @default 80
   */
  readonly cpuPercent?: number;
  /**
   * The memory use to aim for, as a percentage of what `resources` requests.
   * @default - memory plays no part
   */
  readonly memoryPercent?: number;
}

export const DEFAULT_MIN_REPLICAS = 2;

const STATUS_RANGE: Syntax = {
  expected: 'a status or a range, such as 404 or 500-599',
  accepts: (value) => /^[1-5]\d\d(-[1-5]\d\d)?$/.test(value) && value.slice(0, 3) <= value.slice(-3),
};
const HEADER = matching(/^[\w-]+$/, "a header's name, such as User-Agent");

export function checkTimeouts(check: PropChecker, timeouts: TraefikTimeouts = {}): void {
  for (const [name, duration] of Object.entries(timeouts)) {
    checkSeconds(check, `timeouts.${name}`, duration, name === 'shutdown' ? 1 : 0);
  }
}

export function checkLogs(check: PropChecker, { access = {}, json }: TraefikLogOptions = {}): void {
  check.each('invalid-value', 'logs.access.statusCodes', access.statusCodes, STATUS_RANGE);
  for (const header of access.headers ?? []) {
    check.name('logs.access.headers', header, HEADER);
    if (json || /^(user-agent|referer)$/i.test(header)) continue;
    check.refuse('conflicting-props', `logs.access.headers has ${header}, which a text line omits`, 'set logs.json');
  }
}

export function checkAutoscaling(check: PropChecker, scaling: TraefikAutoscaling, resources: ComputeResources): void {
  const { minReplicas = DEFAULT_MIN_REPLICAS, maxReplicas, cpuPercent, memoryPercent } = scaling;
  check.wholeNumber('autoscaling.minReplicas', minReplicas, 1);
  check.wholeNumber('autoscaling.maxReplicas', maxReplicas, minReplicas);
  check.wholeNumber('autoscaling.cpuPercent', cpuPercent, 1);
  check.wholeNumber('autoscaling.memoryPercent', memoryPercent, 1);
  for (const resource of memoryPercent === undefined ? ['cpu'] : ['cpu', 'memory']) {
    if (resources.requests?.[resource] ?? resources.limits?.[resource]) continue;
    check.refuse(
      'conflicting-props',
      `autoscaling aims for a share of the ${resource} request, and resources has none`,
      `set resources.requests.${resource}`,
    );
  }
}
