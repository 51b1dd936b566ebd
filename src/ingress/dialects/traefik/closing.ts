// The objects that keep the requests of a guarded or private Ingress from every other route.
import { ApiObject } from 'cdk8s';
import { DerivedObject } from '../../../chart/derived';
import { KubeObject } from '../../../manifest/json';
import { isPlainHost } from '../../../model/routes/route-order';
import { Path, sharesEntryPoint, traefikPriority } from '../../../model/routes/routes';
import { CLOSED_ON, ENTRY_POINTS, TRAEFIK_PREFIX } from '../../../model/routes/traefik-references';
import { Claim, Neighbours } from './claims';
import { Denied, denyRoutes, onHostsOf } from './deny-routes';
import { asStandIn, copiesOf, emptyService, named, patternCopiesOf, PatternRule } from './ingress-copies';
import { DenyOn } from './listeners';
import { Owner } from './objects';
import { anySpelling, FALSE_CHALLENGE, HIDDEN_DOT_SEGMENT } from './path-patterns';
import { exclusivePriority, Movable, PrioritiesByPath } from './priorities';

const TLS = `${TRAEFIK_PREFIX}router.tls`;

export interface ClosingOptions {
  readonly owner: Owner;
  readonly exclusive: boolean | undefined;
  readonly denyOn: DenyOn;
  readonly keptOff?: DenyOn;
  readonly classes: readonly string[];
  /** Whether Traefik is known to answer 503 for a stand-in. */
  readonly allowsEmptyServices: boolean;
}

export interface RankedIngress {
  readonly object: ApiObject;
  readonly body: KubeObject;
  readonly paths: Movable[];
}

export interface Closing {
  /** Copies that serve the guarded paths above the routes of other apps. */
  readonly serving: readonly DerivedObject[];
  /** What answers 503 where the paths are not served. */
  readonly refusing: readonly DerivedObject[];
  readonly service: readonly DerivedObject[];
  /** Annotations for the main Ingress. */
  readonly marks?: Readonly<Record<string, string>>;
}

const NOTHING: Closing = { serving: [], refusing: [], service: [] };

function isGuarded({ paths }: RankedIngress): boolean {
  return paths.some(({ guards }) => guards.length > 0);
}

/** @param ingresses the main one, and that for plain HTTP if there is one */
export function closingOf(
  options: ClosingOptions,
  ingresses: readonly RankedIngress[],
  priorities: PrioritiesByPath,
  neighbours: Neighbours,
): Closing {
  const guarded = ingresses.length > 0 && isGuarded(ingresses[0]);
  if (!guarded && !(ingresses.length > 0 && options.keptOff)) return NOTHING;
  const closer = new Closer(options, ingresses, priorities, neighbours);
  return guarded ? closer.ofGuard() : closer.ofPrivate(options.keptOff!);
}

class Closer {
  private readonly main: RankedIngress;
  private readonly own: ReadonlySet<Path>;
  private readonly service: DerivedObject;

  public constructor(
    private readonly options: ClosingOptions,
    private readonly ingresses: readonly RankedIngress[],
    private readonly priorities: PrioritiesByPath,
    private readonly neighbours: Neighbours,
  ) {
    this.main = ingresses[0];
    this.own = new Set(ingresses.flatMap(({ paths }) => paths));
    this.service = emptyService(options.owner);
  }

  public ofGuard(): Closing {
    const { https, http, acme } = this.options.denyOn;
    const [main, plainHttp] = this.ingresses;
    const guarded = this.ingresses.filter(isGuarded);
    const denied = (path: Path, priority = this.denyPriorityOf(path)): Denied => ({
      host: path.host,
      pattern: anySpelling(path),
      priority,
    });
    // The cluster may still hold an unguarded plain-HTTP Ingress from an earlier version of this one, which must lose.
    const beatsLeftover = !plainHttp && main.body.metadata.annotations?.[TLS];
    const deniedPlain = (path: Path): Denied => {
      const route = beatsLeftover && !this.neighbours.hasOpenTwin(path) ? this.priorities.get(path)?.route : undefined;
      return denied(path, route === undefined ? undefined : route - 1);
    };
    const plain = (plainHttp ?? main).paths;
    const deniedSecure = main.paths.map((path) => denied(path));
    return {
      serving: guarded.flatMap((ingress) => this.exclusiveCopies(ingress)),
      refusing: [
        ...this.refusingOn('https', https, main.paths, deniedSecure),
        ...(http ? this.refusingOn('http', http, plain, plain.map(deniedPlain)) : []),
        ...this.refusingFalseChallenges(acme, main.paths),
        ...guarded.flatMap(({ object, body, paths }) => {
          const levels = paths.map((path) => this.denyPriorityOf(path) || -1);
          return this.standIns(object, 'stand-in', copiesOf(body, levels));
        }),
      ],
      service: [this.service],
    };
  }

  public ofPrivate({ https, http, acme }: DenyOn): Closing {
    const names = [...https, ...(http ?? [])];
    const paths = this.main.paths.filter((path) => path.type !== 'Pattern' && this.neighbours.mayExpose(path, names));
    const closed = [...this.refusingOn('https', https, paths), ...(http ? this.refusingOn('http', http, paths) : [])];
    if (closed.length === 0) return NOTHING;
    return {
      serving: [],
      refusing: [...closed, ...this.refusingFalseChallenges(acme, paths)],
      service: [this.service],
      marks: { [CLOSED_ON]: names.join(',') },
    };
  }

  private denyPriorityOf(path: Path): number {
    const { route = traefikPriority(path, false), deny = route - 1 } = this.priorities.get(path) ?? {};
    return deny;
  }

  /**
   * That of a path's exclusive copy, if it gets one. A wildcard's copy would take the hosts of other apps, and nobody
   * can tell what a pattern's would take. A priority of the user's own is left alone.
   */
  private copyPriorityOf(path: Path): number | undefined {
    const route = this.priorities.get(path)?.route;
    const isWanted = this.options.exclusive !== false && path.guards.length > 0 && isPlainHost(path.host);
    return isWanted && route !== undefined ? Math.max(exclusivePriority(path) + 1, route) + 2 : undefined;
  }

  /**
   * The Ingress keeps its place among the routes of the app. Its copy is above those of all others, and so leaves out
   * the paths that are not its own.
   */
  private exclusiveCopies({ object, body, paths }: RankedIngress): DerivedObject[] {
    const rules = paths.flatMap((path) => {
      const priority = this.copyPriorityOf(path);
      const claims = priority === undefined ? [] : this.neighbours.served(path, priority);
      return claims.map((claim) => ({ ...claim, backend: path.holder }));
    });
    return named(object, 'exclusive', patternCopiesOf(body, rules));
  }

  private claimsOn(entryPoints: readonly string[], paths: readonly Path[]): Claim[] {
    return paths.flatMap((path) => {
      if (path.type === 'Pattern') return [];
      const copy = this.copyPriorityOf(path);
      const priority = copy === undefined ? this.denyPriorityOf(path) : copy - 1;
      return this.neighbours.closed(path, priority, entryPoints, this.own);
    });
  }

  /** A deny route, and Ingresses that do its work while Traefik starts. */
  private refusingOn(
    scheme: 'https' | 'http',
    entryPoints: readonly string[],
    paths: readonly Path[],
    always: readonly Denied[] = [],
  ): DerivedObject[] {
    const claims = this.claimsOn(entryPoints, paths);
    const tls = scheme === 'https';
    // With no entry points named, an Ingress with no TLS would land on those that have it, and take their settings.
    const standInsOn = tls || entryPoints.length > 0 ? entryPoints : this.options.denyOn.plain;
    // An Ingress names its host, so it would cost another route there its TLS options.
    const hasStandIn = ({ host }: Claim): boolean =>
      standInsOn !== undefined && !(tls && this.neighbours.hasTlsOptions(host, this.own));
    // Traefik may read a deny route two seconds before the copy that should outrank it, but never a stand-in.
    const needsNoDeny = (claim: Claim): boolean =>
      this.options.allowsEmptyServices && hasStandIn(claim) && claim.priority > exclusivePriority(claim);
    const denied = [...always, ...claims.filter((claim) => !needsNoDeny(claim))];
    if (denied.length === 0) return [];
    const rules = claims
      .filter(hasStandIn)
      .map((claim) => ({ ...claim, pattern: `${claim.pattern}|${HIDDEN_DOT_SEGMENT}` }));
    return [
      ...this.denyRoutes(tls ? 'closed' : 'closed-http', tls, entryPoints, [
        ...denied,
        ...onHostsOf(denied, HIDDEN_DOT_SEGMENT),
      ]),
      ...(standInsOn ? this.standInsOn(`stand-in-${scheme}`, tls, standInsOn, rules) : []),
    ];
  }

  /** Traefik lets anything below the challenges' path past its redirect, to whichever route covers it. */
  private refusingFalseChallenges(entryPoints: readonly string[] | undefined, paths: readonly Path[]): DerivedObject[] {
    if (!entryPoints) return [];
    const denied = onHostsOf(paths, FALSE_CHALLENGE);
    return [
      ...this.denyRoutes('closed-acme', false, entryPoints, denied),
      ...this.standInsOn('stand-in-acme', false, entryPoints, denied),
    ];
  }

  private denyRoutes(id: string, tls: boolean, entryPoints: readonly string[], denied: Denied[]): DerivedObject[] {
    const { owner, classes } = this.options;
    return denyRoutes(owner, { id, denied, tls, entryPoints, classes, wildcard: '[^.]*' });
  }

  private standInsOn(
    purpose: string,
    tls: boolean,
    entryPoints: readonly string[],
    rules: readonly PatternRule[],
  ): DerivedObject[] {
    const { object, body } = this.main;
    const kept = Object.entries(body.metadata.annotations ?? {}).filter(([key]) => tls || !key.startsWith(TLS));
    const annotations = Object.fromEntries(kept);
    if (entryPoints.length > 0) annotations[ENTRY_POINTS] = entryPoints.join(',');
    // A resolver on the entry point would otherwise order a certificate for a host that is not served there.
    if (tls && !this.main.paths.some((path) => sharesEntryPoint(path, { entryPoints }))) annotations[TLS] = 'true';
    return this.standIns(
      object,
      purpose,
      patternCopiesOf({ ...body, metadata: { ...body.metadata, annotations } }, rules),
    );
  }

  private standIns(ingress: ApiObject, purpose: string, copies: readonly KubeObject[]): DerivedObject[] {
    const standIns = copies.map((copy) => asStandIn(copy, this.service.body.metadata.name));
    return named(ingress, purpose, standIns);
  }
}
