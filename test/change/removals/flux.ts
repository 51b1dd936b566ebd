import { object } from '../../input/files/support';
import { chart, Files } from '../../input/repository/support';
import {
  BINDING,
  binding,
  CLAIM,
  claim,
  configMap,
  crd,
  crdLabel,
  GIT_URL,
  job,
  Row,
  SETTINGS,
  statefulSet,
  untilNow,
} from './table';

const metadata = { namespace: 'flux-system' };
const sourceRef = { kind: 'GitRepository', name: 'flux-system', namespace: 'flux-system' };
const mark = (key: string, value: string) => ({ [`kustomize.toolkit.fluxcd.io/${key}`]: value });
const NEVER_PRUNED = { annotations: mark('prune', 'disabled') };
const filler = configMap('stays');
const namespaceOf = (name: string) => object('v1', 'Namespace', name);

function kustomization(name: string, path: string, spec: object = {}) {
  return object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', name, {
    metadata,
    spec: { interval: '15s', path, prune: true, sourceRef, ...spec },
  });
}

const own = (namespace: string, spec: object = {}, name = namespace) =>
  kustomization(name, `apps/${namespace}`, { targetNamespace: namespace, ...spec });

/** A folder of objects, and by default one pruning Kustomization for it. */
function deployed(namespace: string, objects: object[], definitions = [own(namespace)]): Files {
  return {
    [`root/${namespace}.yaml`]: [namespaceOf(namespace), ...definitions],
    [`apps/${namespace}/objects.yaml`]: objects,
  };
}

/** The claim moves from the layer `a` to `b`. */
function twoLayers(isNew: boolean, namespace: string, specs: Record<string, object>, ...others: object[]): Files {
  const layers = ['a', 'b'].map((each) =>
    kustomization(`${namespace}-${each}`, `apps/${namespace}/${each}`, { targetNamespace: namespace, ...specs[each] }),
  );
  return {
    [`root/${namespace}.yaml`]: [namespaceOf(namespace), ...layers, ...others],
    [`apps/${namespace}/a/objects.yaml`]: [configMap('a'), ...untilNow(isNew, claim(), configMap('settings'))],
    [`apps/${namespace}/b/objects.yaml`]: [configMap('b'), ...untilNow(!isNew, claim())],
  };
}

/** A Kustomization of Kustomizations, which the new side lacks. */
const umbrella = (parent: object, child: object) => (isNew: boolean, namespace: string) => ({
  ...deployed(
    namespace,
    [claim()],
    untilNow(isNew, kustomization(`${namespace}-parent`, `parents/${namespace}`, parent)),
  ),
  [`parents/${namespace}/all.yaml`]: untilNow(isNew, own(namespace, child)),
});

const gitRepository = (name: string) =>
  object('source.toolkit.fluxcd.io/v1', 'GitRepository', name, {
    metadata,
    spec: { url: GIT_URL, ref: { branch: 'main' }, interval: '2s', secretRef: { name: 'flux-system' } },
  });
const from = (name: string) => ({ sourceRef: { ...sourceRef, name } });

function release(namespace: string, spec: object = {}, folder = namespace) {
  return object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'wiki', {
    metadata: { namespace },
    spec: {
      interval: '5s',
      chart: { spec: { chart: `charts/${folder}`, sourceRef } },
      // No volume is ever bound here.
      install: { disableWait: true },
      upgrade: { disableWait: true },
      ...spec,
    },
  });
}

const chartWithClaim = (folder: string, files: Files = {}) =>
  chart(`charts/${folder}`, {
    'values.yaml': 'persistence: true\n',
    'templates/claim.yaml': `{{- if .Values.persistence }}\n${JSON.stringify(claim())}\n{{- end }}\n`,
    'templates/stays.yaml': [filler],
    ...files,
  });

const released = (namespace: string, releases: object[], files: Files = {}): Files => ({
  [`root/${namespace}.yaml`]: [namespaceOf(namespace), ...releases],
  ...chartWithClaim(namespace, files),
});

export const FLUX_ROOT = kustomization('flux-system', 'root');
export const AROUND_FLUX: Files = {
  'root/flux-system/gotk-sync.yaml': [gitRepository('flux-system'), FLUX_ROOT],
};

export const UNDER_FLUX: Row<Files>[] = [
  {
    change: 'objects leave a Kustomization that prunes, one marked prune: disabled',
    namespace: 'pruned',
    side: (isNew, ns) => deployed(ns, [filler, ...untilNow(isNew, claim(), configMap('settings', NEVER_PRUNED))]),
    fates: { [CLAIM]: 'deleted', [SETTINGS]: 'left-behind' },
  },
  {
    change: "a claim with Argo CD's and Helm's marks leaves it",
    namespace: 'mismarked',
    side: (isNew, ns) => {
      const annotations = { 'argocd.argoproj.io/sync-options': 'Prune=false', 'helm.sh/resource-policy': 'keep' };
      return deployed(ns, [filler, ...untilNow(isNew, claim({ annotations }))]);
    },
    fates: { [CLAIM]: 'deleted' },
  },
  {
    change: 'a RoleBinding leaves a Kustomization that does not prune',
    namespace: 'unpruned',
    side: (isNew, ns) => deployed(ns, [filler, ...untilNow(isNew, binding())], [own(ns, { prune: false })]),
    fates: { [BINDING]: 'left-behind' },
  },
  {
    change: 'a Namespace leaves with a claim marked prune: disabled',
    namespace: 'tenant',
    side: (isNew, ns) => ({
      [`root/${ns}.yaml`]: [kustomization(ns, `apps/${ns}`)],
      [`apps/${ns}/objects.yaml`]: [
        configMap(ns, { namespace: 'default' }),
        ...untilNow(isNew, namespaceOf(ns), claim({ namespace: ns, ...NEVER_PRUNED })),
      ],
    }),
    fates: { 'Namespace//tenant': 'deleted', [CLAIM]: 'deleted' },
  },
  {
    change: 'a CRD leaves with a resource marked prune: disabled',
    namespace: 'kinds',
    side: (isNew, ns) =>
      deployed(ns, [
        filler,
        ...untilNow(isNew, crd(ns), object(`${ns}.example.com/v1`, 'Widget', 'one', { metadata: NEVER_PRUNED })),
      ]),
    fates: { [crdLabel('kinds')]: 'deleted', 'Widget/one': 'deleted' },
  },
  {
    change: 'a Kustomization that prunes is removed',
    namespace: 'cascade',
    side: (isNew, ns) => deployed(ns, untilNow(isNew, claim()), untilNow(isNew, own(ns))),
    fates: { [CLAIM]: 'deleted' },
  },
  {
    change: 'the same, with deletionPolicy: Orphan',
    namespace: 'orphaned',
    side: (isNew, ns) => deployed(ns, untilNow(isNew, claim()), untilNow(isNew, own(ns, { deletionPolicy: 'Orphan' }))),
    fates: { [CLAIM]: 'left-behind' },
  },
  {
    change: 'one that does not prune is removed, with deletionPolicy: Delete',
    namespace: 'swept',
    side: (isNew, ns) =>
      deployed(ns, untilNow(isNew, claim()), untilNow(isNew, own(ns, { prune: false, deletionPolicy: 'Delete' }))),
    fates: { [CLAIM]: 'deleted' },
  },
  {
    change: 'a Kustomization is renamed',
    namespace: 'renamed',
    side: (isNew, ns) => deployed(ns, [claim()], [own(ns, {}, isNew ? `${ns}-new` : ns)]),
    fates: { [CLAIM]: 'may-be-replaced' },
  },
  {
    change: 'a Kustomization gets another targetNamespace',
    namespace: 'relocated',
    side: (isNew, ns) =>
      deployed(ns, [claim()], [namespaceOf(`${ns}-new`), own(ns, isNew ? { targetNamespace: `${ns}-new` } : {})]),
    fates: { [CLAIM]: 'deleted' },
  },
  {
    change: 'a claim moves between two Kustomizations that prune',
    namespace: 'raced',
    side: (isNew, ns) => twoLayers(isNew, ns, {}),
    fates: { [CLAIM]: 'may-be-replaced' },
  },
  {
    change: 'a claim moves to the Kustomization that its own depends on',
    namespace: 'moved',
    side: (isNew, ns) => twoLayers(isNew, ns, { a: { dependsOn: [{ name: `${ns}-b` }] } }),
    fates: { [CLAIM]: 'updated' },
  },
  {
    change: 'one claim moves and another object goes, where a last Kustomization prunes for all',
    namespace: 'tracked',
    side: (isNew, ns) => {
      const layer = { prune: false, commonMetadata: { labels: mark('name', ns) } };
      const dependsOn = ['a', 'b'].map((each) => ({ name: `${ns}-${each}` }));
      return twoLayers(
        isNew,
        ns,
        { a: layer, b: layer },
        own(ns, { dependsOn, commonMetadata: { annotations: mark('reconcile', 'disabled') } }),
      );
    },
    fates: { [CLAIM]: 'updated', [SETTINGS]: 'deleted' },
    isMove: true,
  },
  {
    change: 'a claim gets another class',
    namespace: 'immutable',
    side: (isNew, ns) => deployed(ns, [claim({}, isNew ? 'fast' : 'slow')]),
    fates: { [CLAIM]: 'refused' },
  },
  {
    change: 'the same, with force: true',
    namespace: 'forced',
    side: (isNew, ns) => deployed(ns, [claim({}, isNew ? 'fast' : 'slow')], [own(ns, { force: true })]),
    fates: { [CLAIM]: 'replaced' },
  },
  {
    change: 'a Job marked force: enabled gets another image',
    namespace: 'rerun',
    side: (isNew, ns) =>
      deployed(ns, [job(isNew ? 'migrate:2' : 'migrate:1', { annotations: mark('force', 'enabled') })]),
    fates: { 'Job/migrate': 'replaced' },
  },
  {
    change: 'a HelmRelease is removed',
    namespace: 'uninstalled',
    side: (isNew, ns) =>
      released(ns, untilNow(isNew, release(ns)), {
        'crds/widgets.yaml': [crd(ns)],
        'templates/settings.yaml': [configMap('settings', { annotations: { 'helm.sh/resource-policy': 'keep' } })],
      }),
    fates: { [CLAIM]: 'deleted', [SETTINGS]: 'left-behind', [crdLabel('uninstalled')]: 'left-behind' },
  },
  {
    change: "a HelmRelease's values switch its claim off",
    namespace: 'valued',
    side: (isNew, ns) => released(ns, [release(ns, { values: { persistence: !isNew } })]),
    fates: { [CLAIM]: 'deleted' },
  },
  {
    change: 'a HelmRelease gets a targetNamespace, which is its own namespace',
    namespace: 'targeted',
    side: (isNew, ns) => released(ns, [release(ns, isNew ? { targetNamespace: ns } : {})]),
    fates: { [CLAIM]: 'replaced' },
  },
  {
    change: 'a HelmRelease gets a chart of another name',
    namespace: 'recharted',
    side: (isNew, ns) => ({
      ...released(ns, [release(ns, {}, isNew ? `${ns}-new` : ns)]),
      ...chartWithClaim(`${ns}-new`),
    }),
    fates: { [CLAIM]: 'replaced' },
  },
  {
    change: 'a HelmRelease gets a storageNamespace',
    namespace: 'stored',
    side: (isNew, ns) =>
      released(ns, [release(ns, isNew ? { storageNamespace: 'default', releaseName: ns } : { releaseName: ns })]),
    fates: { [CLAIM]: 'replaced' },
  },
  {
    change: "a HelmRelease's values switch a templated CRD off",
    namespace: 'untyped',
    side: (isNew, ns) =>
      released(ns, [release(ns, { values: { crds: !isNew } })], {
        'templates/crds/widgets.yaml': `{{- if .Values.crds }}\n${JSON.stringify(crd(ns))}\n{{- end }}\n`,
      }),
    fates: { [crdLabel('untyped')]: 'deleted' },
  },
  {
    change: 'an object marked ssa: IfNotPresent gets another value',
    namespace: 'seeded',
    side: (isNew, ns) =>
      deployed(ns, [
        configMap('settings', { annotations: mark('ssa', 'IfNotPresent') }, { data: { isNew: `${isNew}` } }),
      ]),
    fates: { [SETTINGS]: 'refused' },
  },
  {
    change: 'a claim is marked reconcile: disabled',
    namespace: 'unmanaged',
    side: (isNew, ns) => deployed(ns, [filler, claim(isNew ? { annotations: mark('reconcile', 'disabled') } : {})]),
    fates: { [CLAIM]: 'left-behind' },
  },
  {
    change: 'a Kustomization is removed, and its parent takes its claim over',
    namespace: 'absorbed',
    side: (isNew, ns) => deployed(ns, untilNow(isNew, claim()), [isNew ? claim({ namespace: ns }) : own(ns)]),
    fates: { [CLAIM]: 'updated' },
  },
  {
    change: 'an umbrella is removed, and both it and its child prune',
    namespace: 'umbrella',
    side: umbrella({}, {}),
    fates: { [CLAIM]: 'deleted' },
  },
  {
    change: 'an umbrella that prunes is removed, and its child does not',
    namespace: 'umbrella-bare',
    side: umbrella({}, { prune: false }),
    fates: { [CLAIM]: 'left-behind' },
  },
  {
    change: 'an umbrella that does not prune is removed, and its child does',
    namespace: 'umbrella-loose',
    side: umbrella({ prune: false }, {}),
    fates: { [CLAIM]: 'left-behind' },
  },
  {
    change: 'a suspended Kustomization is removed',
    namespace: 'suspended',
    side: (isNew, namespace) => deployed(namespace, [claim()], untilNow(isNew, own(namespace, { suspend: true }))),
    unpaused: (namespace) => deployed(namespace, [claim()]),
    fates: { [CLAIM]: 'left-behind' },
  },
  {
    change: 'a claim leaves a suspended Kustomization',
    namespace: 'paused',
    side: (isNew, namespace) =>
      deployed(namespace, [filler, ...untilNow(isNew, claim())], [own(namespace, { suspend: true })]),
    unpaused: (namespace) => deployed(namespace, [filler, claim()]),
    fates: { [CLAIM]: 'left-behind' },
  },
  {
    change: 'a Kustomization is resumed as a claim leaves',
    namespace: 'resumed',
    side: (isNew, namespace) =>
      deployed(namespace, [filler, ...untilNow(isNew, claim())], [own(namespace, { suspend: !isNew })]),
    unpaused: (namespace) => deployed(namespace, [filler, claim()]),
    fates: { [CLAIM]: 'deleted' },
  },
  {
    change: 'a suspended HelmRelease is removed',
    namespace: 'dormant',
    side: (isNew, namespace) => released(namespace, untilNow(isNew, release(namespace, { suspend: true }))),
    unpaused: (namespace) => released(namespace, [release(namespace)]),
    fates: { [CLAIM]: 'left-behind' },
  },
  {
    change: 'a HelmRelease moves to another namespace',
    namespace: 'rehomed',
    side: (isNew, namespace) =>
      released(namespace, [
        namespaceOf(`${namespace}-new`),
        release(isNew ? `${namespace}-new` : namespace, {}, namespace),
      ]),
    fates: { [CLAIM]: 'deleted' },
  },
  {
    change: 'a HelmRelease that is marked prune: disabled moves to another Kustomization',
    namespace: 'handed',
    side: (isNew, namespace) => {
      const marked = { ...release(namespace), metadata: { name: 'wiki', namespace, ...NEVER_PRUNED } };
      return {
        ...released(
          namespace,
          ['a', 'b'].map((each) =>
            kustomization(`${namespace}-${each}`, `apps/${namespace}/${each}`, { targetNamespace: namespace }),
          ),
        ),
        [`apps/${namespace}/a/objects.yaml`]: [configMap('a'), ...untilNow(isNew, marked)],
        [`apps/${namespace}/b/objects.yaml`]: [configMap('b'), ...untilNow(!isNew, marked)],
      };
    },
    isMove: true,
    fates: { 'HelmRelease/wiki': 'updated' },
  },
  {
    change: 'a Kustomization is removed with the HelmRelease in it',
    namespace: 'bundled',
    side: (isNew, namespace) => ({
      ...chartWithClaim(namespace),
      ...deployed(namespace, [release(namespace)], untilNow(isNew, own(namespace))),
    }),
    fates: { [CLAIM]: 'deleted' },
  },
  {
    change: 'a folder moves with its path, and drops an object',
    namespace: 'refiled',
    side: (isNew, namespace) => ({
      [`root/${namespace}.yaml`]: [
        namespaceOf(namespace),
        own(namespace, { path: `apps/${namespace}/${isNew ? 'new' : 'old'}` }),
      ],
      [`apps/${namespace}/${isNew ? 'new' : 'old'}/objects.yaml`]: [
        claim({ labels: { filed: `${isNew}` } }),
        ...untilNow(isNew, configMap('settings')),
      ],
    }),
    fates: { [CLAIM]: 'updated', [SETTINGS]: 'deleted' },
  },
  {
    change: 'a Kustomization is removed with its source',
    namespace: 'sourceless',
    side: (isNew, namespace) =>
      deployed(namespace, [claim()], untilNow(isNew, gitRepository(namespace), own(namespace, from(namespace)))),
    fates: { [CLAIM]: 'deleted' },
  },
  {
    change: 'a Kustomization gets another source as a claim leaves',
    namespace: 'resourced',
    side: (isNew, namespace) =>
      deployed(
        namespace,
        [filler, ...untilNow(isNew, claim())],
        [gitRepository(`${namespace}-${isNew}`), own(namespace, from(`${namespace}-${isNew}`))],
      ),
    fates: { [CLAIM]: 'deleted' },
  },
  {
    change: 'a Namespace is removed around a release whose claim Helm keeps',
    namespace: 'evicted',
    side: (isNew, namespace) => ({
      ...released(namespace, [], {
        'templates/claim.yaml': [claim({ annotations: { 'helm.sh/resource-policy': 'keep' } })],
      }),
      [`root/${namespace}.yaml`]: untilNow(isNew, namespaceOf(namespace), release(namespace)),
    }),
    fates: { [CLAIM]: 'deleted' },
  },
  {
    change: 'a Kustomization is removed as its claim gets prune: disabled, too late',
    namespace: 'belated',
    side: (isNew, namespace) =>
      deployed(
        namespace,
        [claim(isNew ? NEVER_PRUNED : {})],
        untilNow(isNew, own(namespace, { interval: '1h', ...from(namespace) }), {
          ...gitRepository(namespace),
          spec: { ...gitRepository(namespace).spec, interval: '1h' },
        }),
      ),
    fates: { [CLAIM]: 'deleted' },
  },
  {
    change: 'a StatefulSet that takes its claims along is removed',
    namespace: 'stateful',
    side: (isNew, namespace) => deployed(namespace, [filler, ...untilNow(isNew, statefulSet('Delete'))]),
    fates: { 'StatefulSet/db': 'deleted' },
  },
  {
    change: 'a Kustomization is renamed as a claim leaves, and its parent does not prune the old one',
    namespace: 'lingering',
    side: (isNew, namespace) => ({
      ...deployed(
        namespace,
        [filler, ...untilNow(isNew, claim())],
        [kustomization(`${namespace}-parent`, `parents/${namespace}`, { prune: false })],
      ),
      [`parents/${namespace}/all.yaml`]: [own(namespace, {}, `${namespace}-${isNew ? 'new' : 'old'}`)],
    }),
    fates: { [CLAIM]: 'deleted' },
  },
];
