// What is wrong with a Kustomization that only its build shows, and that takes the whole cluster to judge.
import { needsDecryption } from '../../../deployers/flux/build-marks';
import { Finding } from '../../../findings/finding';
import { groupBy, memoize, text } from '../../../manifest/json';
import { nameOf } from '../../../manifest/resource';
import { isFluxObject } from '../../../model/flux';
import { parseManifests } from '../../files';
import { unlessRefused } from '../../files/refusal';
import { FluxCluster, Layer } from './cluster';
import { titleOfObject } from './post-build';

const MADE_ELSEWHERE = ['default', 'flux-system', 'kube-system', 'kube-public'];
/** What a base calls a Namespace that is there to be renamed. */
const NO_REAL_NAME = /[^a-z\d-]|^(not-?used|unused|placeholder|namespace|replace-?me|change-?me|dummy)$/;

export class ClusterFaults {
  private readonly namespaces = memoize((host: string) => {
    const documents = this.cluster.documents.get(host) ?? [];
    return {
      made: groupBy(
        documents.filter(({ body }) => body.kind === 'Namespace'),
        ({ body }) => nameOf(body),
      ),
      used: new Set(
        documents.flatMap(({ body }) => [body.metadata?.namespace, isFluxObject(body) && body.spec?.targetNamespace]),
      ),
    };
  });

  public constructor(private readonly cluster: FluxCluster) {}

  /** @param destination the cluster that gets its objects */
  public of(layer: Layer, destination: string): Finding[] {
    const { built } = layer;
    if (!built) return [];
    return [...this.undecrypted(layer, built), ...this.renamedNamespaces(layer, built, destination)];
  }

  private undecrypted({ flux, holder }: Layer, { build }: Built): Finding[] {
    const secret = flux.spec.decryption ? undefined : build.reader.documents.find(({ body }) => needsDecryption(body));
    if (!secret || this.cluster.isPart) return [];
    const cause = `SOPS has encrypted ${titleOfObject(secret)} in ${secret.origin.file}, and Kustomization ${flux.name} has no decryption, so Flux applies nothing of it`;
    const fix = 'set spec.decryption, with the provider sops and the secretRef of the key';
    // What applies a Kustomization from outside may patch it.
    const isSure = this.cluster.bootstrap && !flux.document.origin.doubt && (holder || this.cluster.isManaged);
    return [
      { id: 'missing-decryption', severity: isSure ? 'error' : 'warning', origin: flux.document.origin, cause, fix },
    ];
  }

  /** To rename it is the point of a base that several tenants use, so only what shows a mistake counts. */
  private renamedNamespaces({ flux, reading }: Layer, { build }: Built, destination: string): Finding[] {
    const target = text(flux.spec.targetNamespace);
    return reading.documents.flatMap(({ body, origin }): Finding[] => {
      if (body.kind !== 'Namespace' || nameOf(body) !== target) return [];
      const written = unlessRefused(() => parseManifests(build.textOf(origin.file), origin.file!, () => {})) ?? [];
      const original = written.find((each) => each.body.kind === 'Namespace');
      const name = original ? nameOf(original.body) : target;
      if (name === target || NO_REAL_NAME.test(name)) return [];
      const { made, used } = this.namespaces(destination);
      const isTaken =
        MADE_ELSEWHERE.includes(target) || made.get(target)!.some((each) => each.origin.file !== origin.file);
      if (!isTaken && !(used.has(name) && !made.has(name))) return [];
      const taken =
        flux.spec.prune === true
          ? `takes over ${target}, and deletes it with all that it holds when this file goes`
          : `takes over ${target}`;
      const cause = `the targetNamespace of Kustomization ${flux.name} renames Namespace/${name} to ${target}, so ${isTaken ? `the Kustomization ${taken}` : `nothing makes ${name}, which other objects need`}`;
      const fix = `set targetNamespace to ${name}, remove it, or move the Namespace to another Kustomization`;
      return [{ id: 'renamed-namespace', severity: 'warning', origin: original!.origin, cause, fix }];
    });
  }
}

type Built = NonNullable<Layer['built']>;
