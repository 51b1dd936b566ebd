import { readFileSync } from 'node:fs';
import { loadAll } from 'js-yaml';
import { CertManagerInstall, Manifests, ManifestSource } from 'cdk8s-waves';
import { EVERY_SETTING, expectEverySetting, synthStack } from '../cert-manager/support';
import { only, waveOf } from '../support/charts';
import { sharedFile } from '../support/shared';

const RELEASE = sharedFile('corpus', 'cert-manager.yaml');
const CRDS = sharedFile('crds', 'cert-manager.yaml');
const read = (file: string): any[] => loadAll(readFileSync(file, 'utf8')).filter(Boolean);
const ofKind = (manifests: any[], kind: RegExp) => manifests.filter((manifest) => kind.test(manifest.kind));

interface Difference {
  readonly reason: string;
  readonly upstreamOnly: string[];
  readonly oursOnly: string[];
}

/** Holds when the two lists of facts differ by exactly what is listed. */
function expectDifferences(ours: string[], upstream: string[], differences: Difference[]): void {
  const without = (facts: string[], others: string[]) =>
    [...new Set(facts)].filter((fact) => !others.includes(fact)).sort();
  expect(upstream.length).toBeGreaterThan(20);
  expect({ oursOnly: without(ours, upstream), upstreamOnly: without(upstream, ours) }).toEqual({
    oursOnly: differences.flatMap(({ oursOnly }) => oursOnly).sort(),
    upstreamOnly: differences.flatMap(({ upstreamOnly }) => upstreamOnly).sort(),
  });
}

/** One line for each leaf. Named items, arguments and other lists of strings are compared whatever their order. */
function leaves(path: string, value: any): string[] {
  if (Array.isArray(value)) {
    return value.flatMap((item, index) =>
      typeof item === 'object' ? leaves(`${path}[${item.name ?? index}]`, item) : [`${path} has ${item}`],
    );
  }
  if (typeof value !== 'object') return value === undefined ? [] : [`${path} = ${value}`];
  const fields = Object.entries(value);
  return fields.length === 0 ? [`${path} = {}`] : fields.flatMap(([key, field]) => leaves(`${path}.${key}`, field));
}

function grants(who: string, where: string, { rules }: any): string[] {
  return rules.flatMap(({ apiGroups, resources, verbs, resourceNames = ['*'] }: any) =>
    apiGroups.flatMap((group: string) =>
      resources.flatMap((resource: string) =>
        verbs.flatMap((verb: string) =>
          resourceNames.map((name: string) => `${who} may ${verb} ${resource}.${group}/${name} in ${where}`),
        ),
      ),
    ),
  );
}

/** What each service account, and each of Kubernetes' user-facing roles, ends up being allowed. */
function permissions(manifests: any[]): string[] {
  const bound = ofKind(manifests, /RoleBinding$/).flatMap(({ metadata, roleRef, subjects }) => {
    const role = only(manifests, roleRef.kind, roleRef.name);
    expect(role.metadata.namespace).toBe(metadata.namespace);
    return subjects.flatMap(({ namespace, name }: any) =>
      grants(`${namespace}/${name}`, metadata.namespace ?? 'the cluster', role),
    );
  });
  const aggregated = ofKind(manifests, /^ClusterRole$/).flatMap((role) =>
    Object.keys(role.metadata.labels)
      .filter((label) => label.includes('/aggregate-to-'))
      .flatMap((label) => grants(label, 'the cluster', role)),
  );
  return [...bound, ...aggregated];
}

const ELECTION = "Leader election stays in cert-manager's namespace: GKE Autopilot allows no leases in kube-system.";

describe("the built-in install against upstream's", () => {
  const [ours, upstream] = [synthStack(), read(RELEASE)];

  test('grants the same permissions', () => {
    const leases = (namespace: string) =>
      Object.entries({
        'cert-manager': ['cert-manager-controller'],
        'cert-manager-cainjector': [
          'cert-manager-cainjector-leader-election',
          'cert-manager-cainjector-leader-election-core',
        ],
      }).flatMap(([account, resourceNames]) => {
        const lease = { apiGroups: ['coordination.k8s.io'], resources: ['leases'] };
        return grants(`cert-manager/${account}`, namespace, {
          rules: [
            { ...lease, resourceNames, verbs: ['get', 'update', 'patch'] },
            { ...lease, verbs: ['create'] },
          ],
        });
      });

    expectDifferences(permissions(ours), permissions(upstream), [
      { reason: ELECTION, upstreamOnly: leases('kube-system'), oursOnly: leases('cert-manager') },
    ]);
  });

  test('has the same workloads, Services and webhooks: images, arguments, ports, probes, security contexts and rules', () => {
    const PROBE_DEFAULTS =
      /Probe\.(httpGet\.scheme = HTTP|successThreshold = 1|timeoutSeconds = 1|failureThreshold = 3)$/;
    const facts = (manifests: any[]) =>
      ofKind(manifests, /^(Deployment|Job|Service|ServiceAccount|\w+WebhookConfiguration)$/)
        .flatMap(({ kind, metadata, spec, webhooks }) => {
          const annotations = Object.fromEntries(
            Object.entries(metadata.annotations ?? {}).filter(([key]) => !key.endsWith('/sync-wave')),
          );
          return leaves(`${kind}/${metadata.name}`, { namespace: metadata.namespace, annotations, spec, webhooks });
        })
        .filter((fact) => !PROBE_DEFAULTS.test(fact) && !fact.endsWith('.annotations = {}'));
    const [job, account] = ['Job', 'ServiceAccount'].map((kind) => `${kind}/cert-manager-startupapicheck`);
    const election = (namespace: string) =>
      [
        ['cert-manager', 'controller'],
        ['cert-manager-cainjector', 'cainjector'],
      ].map(
        ([name, component]) =>
          `Deployment/${name}.spec.template.spec.containers[cert-manager-${component}].args has --leader-election-namespace=${namespace}`,
      );
    const helmHook = (object: string, weight: number) =>
      [
        'hook = post-install',
        `hook-weight = ${weight}`,
        'hook-delete-policy = before-hook-creation,hook-succeeded',
      ].map((fact) => `${object}.annotations.helm.sh/${fact}`);

    expectDifferences(facts(ours), facts(upstream), [
      { reason: ELECTION, upstreamOnly: election('kube-system'), oursOnly: election('cert-manager') },
      {
        reason: 'The check is a Sync hook. Argo CD runs a post-install hook after the issuers, where it gates nothing.',
        upstreamOnly: [...helmHook(job, 1), ...helmHook(account, -5)],
        oursOnly: [
          `${job}.annotations.argocd.argoproj.io/hook = Sync`,
          `${job}.annotations.argocd.argoproj.io/hook-delete-policy = BeforeHookCreation`,
        ],
      },
      {
        reason: 'The finished check goes away, so that plain kubectl can apply a changed one.',
        upstreamOnly: [],
        oursOnly: [`${job}.spec.ttlSecondsAfterFinished = 600`],
      },
      {
        reason: "Helm does not manage these pods, and the check's version is in its image.",
        upstreamOnly: [
          ...[
            job,
            'Deployment/cert-manager',
            'Deployment/cert-manager-webhook',
            'Deployment/cert-manager-cainjector',
          ].flatMap((workload) =>
            ['app.kubernetes.io/managed-by = Helm', 'helm.sh/chart = cert-manager-v1.21.1'].map(
              (label) => `${workload}.spec.template.metadata.labels.${label}`,
            ),
          ),
          `${job}.spec.template.metadata.labels.app.kubernetes.io/version = v1.21.1`,
        ],
        oursOnly: [],
      },
    ]);
  });

  test('has CRDs with the same names, scope, versions, subresources and columns', () => {
    const facts = (manifests: any[]) =>
      ofKind(manifests, /^CustomResourceDefinition$/).flatMap(({ metadata, spec }) => {
        const versions = spec.versions.map((version: any) => ({
          ...version,
          schema: undefined,
          additionalPrinterColumns: version.additionalPrinterColumns.map((column: any, position: number) => ({
            ...column,
            position,
            description: undefined,
          })),
        }));
        return leaves(metadata.name, { ...spec, versions });
      });

    expectDifferences(facts(ours), facts(read(CRDS)), [
      {
        reason: 'Kubernetes before 1.30 refuses selectableFields.',
        upstreamOnly: ['certificates', 'certificaterequests', 'orders.acme', 'challenges.acme'].flatMap((name) =>
          ['group', 'kind', 'name'].map(
            (field, index) =>
              `${name}.cert-manager.io.versions[v1].selectableFields[${index}].jsonPath = .spec.issuerRef.${field}`,
          ),
        ),
        oursOnly: [],
      },
    ]);
  });
});

test("upstream's CRDs in the same chart replace ours", () => {
  const manifests = synthStack(
    {},
    (_, chart) => new Manifests(chart, 'crds', { source: ManifestSource.fromPath(CRDS) }),
  );

  expect(
    ofKind(manifests, /^CustomResourceDefinition$/).map(
      ({ metadata }) => metadata.labels['app.kubernetes.io/component'],
    ),
  ).toEqual(Array(6).fill('crds'));
});

test("upstream's manifests take every setting, and their own check gates the issuers", () => {
  const install = CertManagerInstall.fromManifests(ManifestSource.fromPath(RELEASE));
  const manifests = synthStack({ install, ...EVERY_SETTING }, (certManager) =>
    certManager.addAcmeIssuer('letsencrypt'),
  );

  expectEverySetting(manifests);
  expect(waveOf(manifests, 'Job')).toBeGreaterThan(waveOf(manifests, 'Deployment', 'cert-manager-cainjector'));
  expect(waveOf(manifests, 'ClusterIssuer')).toBeGreaterThan(waveOf(manifests, 'Job'));
});
