import { Construct } from 'constructs';
import { reportWarning } from '../../../chart/problems';
import { unlessEmpty } from '../../../common/emit';
import { PropChecker } from '../../../common/prop-checker';
import { itemsOf } from '../../../manifest/annotations';
import { ENTRY_POINTS } from '../../../model/routes/traefik-references';
import { IngressFeature, IngressRefusal, IngressRequest } from '../../dialect';
import { TraefikDialectOptions } from '../../dialect-options';
import { TRAEFIK_NAME } from '../../steps';
import { redirects, wants } from '../shared';

const { HTTPS_REDIRECT, PLAIN_HTTP } = IngressFeature;

/** Entry points by what they do. An empty list stands for the default ones, and no list for none. */
export interface DenyOn {
  readonly https: readonly string[];
  readonly http?: readonly string[];
  /** Where `http` is empty, those of the default ones that serve plain HTTP. */
  readonly plain?: readonly string[];
  /** Where Traefik redirects all requests but those for ACME challenges. */
  readonly acme?: readonly string[];
}

/** On which of Traefik's entry points an Ingress's objects listen. */
export interface Listeners {
  readonly main: readonly string[];
  /** The second Ingress, for plain HTTP beside TLS. */
  readonly plainHttp?: { readonly entryPoints: readonly string[]; readonly redirects: boolean };
  /** Those of the deny routes. They include the public ones, where an open route would otherwise get the requests. */
  readonly denyOn: DenyOn;
  /** The public ones, if the Ingress is kept off them. */
  readonly keptOff?: DenyOn;
  /** Those on which it is served, once the user's annotation is applied. */
  readonly all: readonly string[];
  readonly seesClientAddress: boolean;
  readonly refusals: IngressRefusal[];
}

/** The dialect's options, with what follows from them. */
class EntryPoints {
  public readonly http: string;
  public readonly https: string;

  public constructor(public readonly options: TraefikDialectOptions) {
    this.http = options.httpEntryPoint ?? 'web';
    this.https = options.httpsEntryPoint ?? 'websecure';
  }

  /** `tls` is undefined if it is not known. */
  public at(name: string): { tls?: boolean; redirects: boolean; seesClientAddress: boolean } {
    const own = this.options.entryPoints?.find((each) => each.name === name);
    return {
      tls: own?.tls ?? (name === this.https ? true : name === this.http ? false : undefined),
      redirects: own?.redirects ?? (name === this.http && this.options.controllerRedirects === true),
      seesClientAddress: own?.seesClientAddress ?? this.options.seesClientAddress ?? false,
    };
  }
}

export function listenersOf(scope: Construct, request: IngressRequest, options: TraefikDialectOptions): Listeners {
  const points = new EntryPoints(options);
  const check = new PropChecker(scope);
  checkNames(check, request, points);
  const { main, plainHttp, refusals } = request.entryPoints
    ? onChosen(request, request.entryPoints, points)
    : onDefault(request, points);

  const annotated = request.entryPoints ? undefined : request.annotations[ENTRY_POINTS];
  const everywhere = !request.entryPoints && !request.useDefaults && annotated === undefined;
  const used = annotated === undefined ? main : itemsOf(annotated);
  const secure = used.filter((name) => points.at(name).tls ?? request.tls);
  const plain = [...used.filter((name) => !secure.includes(name)), ...(plainHttp?.entryPoints ?? []), points.http];
  const http = [...new Set(plain)].filter((name) => !points.at(name).redirects);
  const acme = points.at(points.http).redirects ? [points.http] : undefined;
  const denyOn = everywhere
    ? { https: [], http: [], plain: acme ? undefined : [points.http], acme }
    : { https: [...new Set([...secure, points.https])], http: unlessEmpty(http), acme };
  const alsoPlain = plainHttp?.entryPoints.includes(points.http);
  const serving = used.filter((name) => !points.at(name).redirects);
  const isOnOthers = serving.length > 0 && !serving.includes(points.https) && !serving.includes(points.http);
  const keptOff =
    isOnOthers && (!alsoPlain || plainHttp?.redirects)
      ? { https: [points.https], http: acme || alsoPlain ? undefined : [points.http], acme }
      : undefined;

  if (!request.tls && !options.hasDefaultCertificate && options.controllerRedirects && used.includes(points.https)) {
    reportWarning(scope, {
      id: 'default-certificate',
      cause: 'there is no tls, but this Traefik redirects all plain HTTP, so clients get its default certificate',
      fix: 'set tls; use IngressTls.fromController() if the default certificate is the right one',
    });
  }
  if (plainHttp?.redirects && options.controllerRedirects === false && !wants(request, HTTPS_REDIRECT)) {
    reportWarning(scope, {
      id: 'redirect-remains',
      cause: 'its Traefik has httpsRedirect: false, but an Ingress with tls redirects plain HTTP by itself',
      fix: 'set httpsRedirect on the Ingress: false to serve plain HTTP too, or true to keep the redirect',
    });
  }
  if (plainHttp && !plainHttp.redirects && annotated !== undefined && isOnOthers) {
    check.refuse(
      'served-on-other-entry-point',
      `it is kept to ${used.join(', ')}, but httpsRedirect: false also serves it on ${points.http}`,
      'list its entry points in the prop entryPoints, in place of the annotation',
    );
  }
  const all = [...used, ...(plainHttp?.entryPoints ?? [])];
  const seesClientAddress = all.every((name) => points.at(name).seesClientAddress);
  return { main, plainHttp, denyOn, keptOff, all, seesClientAddress, refusals };
}

type Served = Pick<Listeners, 'main' | 'plainHttp' | 'refusals'>;

const ALL_REDIRECTED: IngressRefusal = {
  feature: PLAIN_HTTP,
  cause: 'this Traefik redirects all plain HTTP',
  fix: 'turn off the redirect on the controller, or remove the prop',
};

function onDefault(request: IngressRequest, points: EntryPoints): Served {
  const plain = wants(request, PLAIN_HTTP);
  if (points.at(points.http).redirects) return { main: [points.https], refusals: plain ? [ALL_REDIRECTED] : [] };
  // A user who names entry points in an annotation may want no route on the public one, so no redirect is assumed.
  const redirect = wants(request, HTTPS_REDIRECT) || (redirects(request) && !request.annotations[ENTRY_POINTS]);
  const plainHttp = redirect || plain ? { entryPoints: [points.http], redirects: redirect } : undefined;
  return { main: [request.tls ? points.https : points.http], plainHttp, refusals: [] };
}

/** The Ingress is served on the chosen entry points and on no other, not even for a redirect. */
function onChosen(request: IngressRequest, chosen: readonly string[], points: EntryPoints): Served {
  const plain = request.tls ? chosen.filter((name) => points.at(name).tls === false) : [];
  const main = chosen.filter((name) => !plain.includes(name));
  const entryPoints = plain.filter((name) => !points.at(name).redirects);
  const servesPlain = wants(request, PLAIN_HTTP);
  const refusals: IngressRefusal[] = [];
  if (main.length === 0 || main.every((name) => points.at(name).redirects)) {
    refusals.push({
      feature: IngressFeature.ENTRY_POINTS,
      cause: request.tls ? `there is tls, but no TLS on ${chosen.join(', ')}` : `${main.join(', ')} only redirects`,
      fix:
        'add an entry point that has TLS, such as ' +
        `${points.https}${request.tls ? ', or set tls to IngressTls.none()' : ''}`,
    });
  } else if (plain.length === 0 && (servesPlain || wants(request, HTTPS_REDIRECT))) {
    refusals.push({
      feature: servesPlain ? PLAIN_HTTP : HTTPS_REDIRECT,
      cause: 'none of entryPoints is known to take plain HTTP',
      fix: `add one, such as ${points.http}, or remove the prop`,
    });
  } else if (servesPlain && entryPoints.length < plain.length) refusals.push(ALL_REDIRECTED);
  return { main, plainHttp: entryPoints.length > 0 ? { entryPoints, redirects: !servesPlain } : undefined, refusals };
}

function checkNames(check: PropChecker, request: IngressRequest, { http, https, options }: EntryPoints): void {
  check.name('httpEntryPoint', http, TRAEFIK_NAME);
  check.name('httpsEntryPoint', https, TRAEFIK_NAME);
  check.name('crdIngressClass', options.crdIngressClass || undefined);
  const known = options.entryPoints?.map(({ name }) => name);
  for (const name of request.entryPoints ?? []) {
    check.name('entryPoints', name, TRAEFIK_NAME);
    if (known && !known.includes(name)) {
      check.refuse(
        'unknown-entry-point',
        `entryPoints has ${JSON.stringify(name)}, but this Traefik takes HTTP only on ${known.join(', ')}`,
        "use one of those, or add it to the controller's entryPoints",
      );
    }
  }
}
