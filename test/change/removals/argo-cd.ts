import { object } from '../../input/files/support';
import { Files } from '../../input/repository/support';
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

export const ARGO_NAMESPACE = 'argocd';
/** The test cluster under a second name, for which Argo CD sees only the namespace `elsewhere`. */
export const OTHER_CLUSTER = 'https://192.0.2.1:6443';
const API = 'argoproj.io/v1alpha1';
const CASCADE = { finalizers: ['resources-finalizer.argocd.argoproj.io'] };
const marked = (options: string) => ({ annotations: { 'argocd.argoproj.io/sync-options': options } });
const filler = configMap('stays');

function application(name: string, path: string, namespace: string, options: any = {}) {
  const { prune = true, metadata, project = 'default', server = 'https://kubernetes.default.svc' } = options;
  const syncOptions = ['CreateNamespace=true', ...(options.syncOptions ?? [])];
  return object(API, 'Application', name, {
    metadata: { namespace: ARGO_NAMESPACE, ...metadata },
    spec: {
      project,
      source: { repoURL: GIT_URL, path, directory: options.directory },
      destination: { server, namespace },
      syncPolicy: { automated: options.isManual ? undefined : { prune, selfHeal: true }, syncOptions },
    },
  });
}

function applicationSet(name: string, generator: object, { metadata, spec }: any, syncPolicy?: object) {
  return object(API, 'ApplicationSet', name, {
    metadata: { namespace: ARGO_NAMESPACE },
    spec: { generators: [generator], template: { metadata: { name: metadata.name }, spec }, syncPolicy },
  });
}

/** A folder of objects, and by default one pruning Application for it. */
function deployed(
  namespace: string,
  objects: object[],
  definitions = [application(namespace, `apps/${namespace}`, namespace)],
): Files {
  return { [`root/${namespace}.yaml`]: definitions, [`apps/${namespace}/objects.yaml`]: objects };
}

const own = (namespace: string, options: object, name = namespace) =>
  application(name, `apps/${namespace}`, namespace, options);

function twoApplications(isNew: boolean, namespace: string, moving: object): Files {
  return {
    [`root/${namespace}.yaml`]: ['a', 'b'].map((each) =>
      application(`${namespace}-${each}`, `apps/${namespace}/${each}`, namespace),
    ),
    [`apps/${namespace}/a/objects.yaml`]: [configMap('a'), ...untilNow(isNew, moving)],
    [`apps/${namespace}/b/objects.yaml`]: [configMap('b'), ...untilNow(!isNew, moving)],
  };
}

/** An Application of Applications, which the new side lacks with all that is under it. */
const umbrella = (parent: object, child: object) => (isNew: boolean, namespace: string) => ({
  ...deployed(
    namespace,
    untilNow(isNew, claim()),
    untilNow(isNew, application(`${namespace}-parent`, `parents/${namespace}`, namespace, { metadata: parent })),
  ),
  [`parents/${namespace}/all.yaml`]: untilNow(isNew, own(namespace, { metadata: child })),
});

function setOfTeams(isNew: boolean, namespace: string, syncPolicy?: object): Files {
  const elements = ['stays', ...untilNow(isNew, 'goes')].map((team) => ({ team }));
  const template = application(`${namespace}-{{team}}`, `apps/${namespace}/{{team}}`, namespace);
  return {
    [`root/${namespace}.yaml`]: [applicationSet(namespace, { list: { elements } }, template, syncPolicy)],
    [`apps/${namespace}/stays/objects.yaml`]: [filler],
    [`apps/${namespace}/goes/objects.yaml`]: untilNow(isNew, claim()),
  };
}

function project(name: string, metadata: object = {}, namespace = '*') {
  return object(API, 'AppProject', name, {
    metadata: { namespace: ARGO_NAMESPACE, ...metadata },
    spec: {
      sourceRepos: ['*'],
      destinations: [{ server: '*', namespace }],
      clusterResourceWhitelist: [{ group: '*', kind: '*' }],
    },
  });
}

const inWave = (wave: number) => ({ annotations: { 'argocd.argoproj.io/sync-wave': `${wave}` } });

/** Under a parent of its own, since with waves the root would wait for the deletions that hang. */
const withProject = (metadata: object) => (isNew: boolean, namespace: string) => ({
  ...deployed(namespace, untilNow(isNew, claim()), [
    application(`${namespace}-parent`, `parents/${namespace}`, namespace),
  ]),
  [`parents/${namespace}/all.yaml`]: [
    filler,
    ...untilNow(isNew, project(namespace, metadata), own(namespace, { metadata: CASCADE, project: namespace })),
  ],
});

function setOfOne(namespace: string, name = namespace) {
  return applicationSet(name, { list: { elements: [{ team: namespace }] } }, own(namespace, {}, '{{team}}'));
}

export const ARGO_CD_ROOT = application('root', 'root', ARGO_NAMESPACE);
export const AROUND_ARGO_CD: Files = {
  'bootstrap/root.yaml': [ARGO_CD_ROOT],
  'root/stays.yaml': [filler],
};

export const UNDER_ARGO_CD: Row<Files>[] = [
  {
    change: 'a claim leaves an Application that prunes',
    namespace: 'pruned',
    side: (isNew, ns) => deployed(ns, [filler, ...untilNow(isNew, claim())]),
    fates: { [CLAIM]: 'deleted' },
  },
  {
    change: 'objects marked Prune=false and Delete=false leave it',
    namespace: 'marked',
    side: (isNew, ns) =>
      deployed(ns, [
        filler,
        ...untilNow(isNew, claim(marked('Prune=false')), configMap('settings', marked('Delete=false'))),
      ]),
    fates: { [CLAIM]: 'left-behind', [SETTINGS]: 'deleted' },
  },
  {
    change: 'a RoleBinding leaves an Application that does not prune',
    namespace: 'unpruned',
    side: (isNew, ns) => deployed(ns, [filler, ...untilNow(isNew, binding())], [own(ns, { prune: false })]),
    fates: { [BINDING]: 'left-behind' },
  },
  {
    change: 'a CRD leaves an Application that prunes',
    namespace: 'kinds',
    side: (isNew, ns) => deployed(ns, [filler, ...untilNow(isNew, crd(ns), configMap('settings'))]),
    fates: { [crdLabel('kinds')]: 'left-behind', [SETTINGS]: 'deleted' },
  },
  {
    change: 'a Namespace leaves with a claim marked Prune=false',
    namespace: 'tenant',
    side: (isNew, ns) =>
      deployed(
        ns,
        [
          configMap(ns),
          ...untilNow(isNew, object('v1', 'Namespace', ns), claim({ namespace: ns, ...marked('Prune=false') })),
        ],
        [application(ns, `apps/${ns}`, 'default')],
      ),
    fates: { 'Namespace//tenant': 'deleted', [CLAIM]: 'deleted' },
  },
  {
    change: 'an Application with the finalizer is removed',
    namespace: 'cascade',
    side: (isNew, ns) =>
      deployed(
        ns,
        untilNow(
          isNew,
          claim(marked('Prune=false')),
          configMap('settings', marked('Delete=false')),
          configMap('kept', { annotations: { 'helm.sh/resource-policy': 'keep' } }),
          crd(ns),
        ),
        untilNow(isNew, own(ns, { metadata: CASCADE })),
      ),
    fates: {
      [CLAIM]: 'deleted',
      [SETTINGS]: 'left-behind',
      'ConfigMap/kept': 'left-behind',
      [crdLabel('cascade')]: 'left-behind',
    },
  },
  {
    change: 'an Application with no finalizer is removed',
    namespace: 'orphaned',
    side: (isNew, ns) => deployed(ns, untilNow(isNew, claim()), untilNow(isNew, own(ns, {}))),
    fates: { [CLAIM]: 'left-behind' },
  },
  {
    change: 'an Application with the finalizer is renamed',
    namespace: 'renamed',
    side: (isNew, ns) => deployed(ns, [claim()], [own(ns, { metadata: CASCADE }, isNew ? `${ns}-new` : ns)]),
    fates: { [CLAIM]: 'may-be-replaced' },
  },
  {
    change: 'an Application with no finalizer is renamed',
    namespace: 'adopted',
    side: (isNew, ns) => deployed(ns, [claim()], [own(ns, {}, isNew ? `${ns}-new` : ns)]),
    fates: { [CLAIM]: 'updated' },
    isMove: true,
  },
  {
    change: 'an Application that prunes gets another namespace',
    namespace: 'relocated',
    side: (isNew, ns) => deployed(ns, [claim()], [application(ns, `apps/${ns}`, isNew ? `${ns}-new` : ns)]),
    fates: { [CLAIM]: 'deleted' },
  },
  {
    change: 'an Application that prunes gets another cluster',
    namespace: 'emigrated',
    side: (isNew, ns) =>
      deployed(
        ns,
        [claim()],
        [isNew ? application(ns, `apps/${ns}`, 'elsewhere', { server: OTHER_CLUSTER }) : own(ns, {})],
      ),
    fates: { [CLAIM]: 'left-behind' },
  },
  {
    change: 'an AppProject of a later wave is removed with its Application',
    namespace: 'projected',
    // In one wave the two race, and the deletion hangs either before or after the claim has gone.
    side: withProject(inWave(1)),
    fates: { [CLAIM]: 'refused' },
  },
  {
    change: "an element leaves an ApplicationSet's list",
    namespace: 'listed',
    side: setOfTeams,
    fates: { [CLAIM]: 'deleted' },
  },
  {
    change: 'the same, with preserveResourcesOnDeletion',
    namespace: 'preserved',
    side: (isNew, ns) => setOfTeams(isNew, ns, { preserveResourcesOnDeletion: true }),
    fates: { [CLAIM]: 'left-behind' },
  },
  {
    change: "an ApplicationSet's template gets another name",
    namespace: 'templated',
    side: (isNew, ns) => {
      const template = application(`${isNew ? 'live-' : ''}{{team}}`, `apps/${ns}`, ns);
      return deployed(ns, [claim()], [applicationSet(ns, { list: { elements: [{ team: ns }] } }, template)]);
    },
    fates: { [CLAIM]: 'may-be-replaced' },
  },
  {
    change: "a folder of an ApplicationSet's generator is renamed",
    namespace: 'generated',
    side: (isNew, ns) => {
      const git = {
        repoURL: GIT_URL,
        revision: 'HEAD',
        requeueAfterSeconds: 3,
        directories: [{ path: `apps/${ns}/*` }],
      };
      return {
        [`root/${ns}.yaml`]: [applicationSet(ns, { git }, application(`${ns}-{{path.basename}}`, '{{path}}', ns))],
        [`apps/${ns}/${isNew ? 'store' : 'shop'}/objects.yaml`]: [claim()],
      };
    },
    fates: { [CLAIM]: 'may-be-replaced' },
  },
  {
    change: 'a claim moves between two Applications that prune',
    namespace: 'raced',
    side: (isNew, ns) => twoApplications(isNew, ns, claim()),
    fates: { [CLAIM]: 'may-be-replaced' },
  },
  {
    change: 'the same, marked Prune=false',
    namespace: 'moved',
    side: (isNew, ns) => twoApplications(isNew, ns, claim(marked('Prune=false'))),
    fates: { [CLAIM]: 'updated' },
    isMove: true,
  },
  {
    change: 'a claim gets another class',
    namespace: 'immutable',
    side: (isNew, ns) => deployed(ns, [claim({}, isNew ? 'fast' : 'slow')]),
    fates: { [CLAIM]: 'refused' },
  },
  {
    change: 'a Job marked Force=true,Replace=true gets another image',
    namespace: 'forced',
    side: (isNew, ns) => deployed(ns, [job(isNew ? 'migrate:2' : 'migrate:1', marked('Force=true,Replace=true'))]),
    fates: { 'Job/migrate': 'replaced' },
  },
  {
    change: 'a claim with those marks gets a label',
    namespace: 'relabelled',
    side: (isNew, ns) =>
      deployed(ns, [claim({ ...marked('Force=true,Replace=true'), labels: isNew ? { a: 'b' } : {} })]),
    fates: { [CLAIM]: 'replaced' },
  },
  {
    change: 'an immutable ConfigMap marked Force=true alone gets another value',
    namespace: 'shoved',
    side: (isNew, ns) =>
      deployed(ns, [configMap('settings', marked('Force=true'), { immutable: true, data: { isNew: `${isNew}` } })]),
    fates: { [SETTINGS]: 'replaced' },
  },
  {
    change: 'the last object leaves an Application without allowEmpty',
    namespace: 'emptied',
    side: (isNew, ns) => ({ ...deployed(ns, untilNow(isNew, claim())), [`apps/${ns}/README.md`]: 'A shop.' }),
    fates: { [CLAIM]: 'refused' },
  },
  {
    change: 'a claim marked Prune=confirm leaves',
    namespace: 'unconfirmed',
    side: (isNew, ns) => deployed(ns, [filler, ...untilNow(isNew, claim(marked('Prune=confirm')))]),
    fates: { [CLAIM]: 'refused' },
  },
  {
    change: 'objects leave an Application with the sync option Prune=false, one marked Prune=true',
    namespace: 'inherited',
    side: (isNew, ns) =>
      deployed(
        ns,
        [filler, ...untilNow(isNew, claim(), configMap('settings', marked('Prune=true')))],
        [own(ns, { syncOptions: ['Prune=false'] })],
      ),
    fates: { [CLAIM]: 'left-behind', [SETTINGS]: 'deleted' },
  },
  {
    change: 'an Application is removed, and one of its objects is marked Delete=confirm',
    namespace: 'awaited',
    side: (isNew, ns) =>
      deployed(
        ns,
        [claim(marked('Delete=confirm')), configMap('settings')],
        untilNow(isNew, own(ns, { metadata: CASCADE })),
      ),
    fates: { [CLAIM]: 'refused', [SETTINGS]: 'refused' },
  },
  {
    change: 'an Application with the finalizer is removed, and its parent does not prune it',
    namespace: 'spared',
    side: (isNew, ns) =>
      deployed(ns, [claim()], untilNow(isNew, own(ns, { metadata: { ...CASCADE, ...marked('Prune=false') } }))),
    fates: { [CLAIM]: 'left-behind' },
  },
  {
    change: 'an Application of Applications is removed, and its child deletes in the background',
    namespace: 'nested',
    side: (isNew, ns) => ({
      ...deployed(
        ns,
        [claim()],
        untilNow(isNew, application(`${ns}-parent`, `parents/${ns}`, ns, { metadata: CASCADE })),
      ),
      [`parents/${ns}/child.yaml`]: [own(ns, { metadata: { finalizers: [`${CASCADE.finalizers[0]}/background`] } })],
    }),
    fates: { [CLAIM]: 'deleted' },
  },
  {
    change: 'an AppProject with the finalizer is removed with its Application',
    namespace: 'finalized',
    side: withProject(CASCADE),
    fates: { [CLAIM]: 'deleted' },
  },
  {
    change: 'an AppProject of an earlier wave is removed with its Application',
    namespace: 'waved',
    side: withProject(inWave(-1)),
    fates: { [CLAIM]: 'deleted' },
  },
  {
    change: 'an Application gets another namespace, and a project that permits only that',
    namespace: 'fenced',
    side: (isNew, ns) => {
      const name = isNew ? `${ns}-new` : ns;
      const projects = [ns, `${ns}-new`].map((each) => project(each, {}, each));
      return deployed(ns, [claim()], [...projects, application(ns, `apps/${ns}`, name, { project: name })]);
    },
    fates: { [CLAIM]: 'left-behind' },
  },
  {
    change: 'an element leaves a set with the policy create-update',
    namespace: 'policed',
    side: (isNew, ns) => ({
      ...setOfTeams(isNew, ns, { applicationsSync: 'create-update' }),
      [`apps/${ns}/goes/objects.yaml`]: [claim()],
    }),
    fates: { [CLAIM]: 'left-behind' },
  },
  {
    change: 'an ApplicationSet is removed',
    namespace: 'unset',
    side: (isNew, ns) => deployed(ns, [claim()], untilNow(isNew, setOfOne(ns))),
    fates: { [CLAIM]: 'deleted' },
  },
  {
    change: 'an umbrella is removed, and both it and its child have the finalizer',
    namespace: 'umbrella',
    side: umbrella(CASCADE, CASCADE),
    fates: { [CLAIM]: 'deleted' },
  },
  {
    change: 'an umbrella with the finalizer is removed, and its child has none',
    namespace: 'umbrella-bare',
    side: umbrella(CASCADE, {}),
    fates: { [CLAIM]: 'left-behind' },
  },
  {
    change: 'an umbrella without the finalizer is removed, and its child has it',
    namespace: 'umbrella-loose',
    side: umbrella({}, CASCADE),
    fates: { [CLAIM]: 'left-behind' },
  },
  {
    change: 'an umbrella is removed, and its child is marked Delete=false',
    namespace: 'umbrella-kept',
    side: umbrella(CASCADE, { ...CASCADE, ...marked('Delete=false') }),
    fates: { [CLAIM]: 'left-behind' },
  },
  {
    change: 'a folder moves with its path, and drops an object',
    namespace: 'refiled',
    side: (isNew, namespace) => ({
      [`root/${namespace}.yaml`]: [application(namespace, `apps/${namespace}/${isNew ? 'new' : 'old'}`, namespace)],
      [`apps/${namespace}/${isNew ? 'new' : 'old'}/objects.yaml`]: [
        claim({ labels: { filed: `${isNew}` } }),
        ...untilNow(isNew, configMap('settings')),
      ],
    }),
    fates: { [CLAIM]: 'updated', [SETTINGS]: 'deleted' },
  },
  {
    change: 'a claim leaves an Application that is synced by hand',
    namespace: 'manual',
    side: (isNew, namespace) =>
      deployed(namespace, [filler, ...untilNow(isNew, claim())], [own(namespace, { isManual: true })]),
    unpaused: (namespace) => deployed(namespace, [filler, claim()]),
    fates: { [CLAIM]: 'left-behind' },
  },
  {
    change: 'an Application that is synced by hand is removed with its finalizer',
    namespace: 'manual-gone',
    side: (isNew, namespace) =>
      deployed(namespace, [claim()], untilNow(isNew, own(namespace, { isManual: true, metadata: CASCADE }))),
    unpaused: (namespace) => deployed(namespace, [claim()], [own(namespace, { metadata: CASCADE })]),
    fates: { [CLAIM]: 'deleted' },
  },
  {
    change: 'pruning is turned on as a claim leaves',
    namespace: 'armed',
    side: (isNew, namespace) =>
      deployed(namespace, [filler, ...untilNow(isNew, claim())], [own(namespace, { prune: isNew })]),
    fates: { [CLAIM]: 'deleted' },
  },
  {
    change: 'a StatefulSet that takes its claims along is removed',
    namespace: 'stateful',
    side: (isNew, namespace) => deployed(namespace, [filler, ...untilNow(isNew, statefulSet('Delete'))]),
    fates: { 'StatefulSet/db': 'deleted' },
  },
  {
    change: 'a Namespace leaves one Application while another has a kept claim in it',
    namespace: 'sublet',
    side: (isNew, namespace) => ({
      [`root/${namespace}.yaml`]: ['a', 'b']
        .map((each) => application(`${namespace}-${each}`, `apps/${namespace}/${each}`, namespace, { syncOptions: [] }))
        .map((each: any) => ({
          ...each,
          spec: {
            ...each.spec,
            syncPolicy: { automated: { prune: true }, retry: { limit: 5, backoff: { duration: '2s' } } },
          },
        })),
      [`apps/${namespace}/a/objects.yaml`]: [
        configMap('a', { namespace: 'default', name: 'sublet' }),
        ...untilNow(isNew, object('v1', 'Namespace', namespace)),
      ],
      [`apps/${namespace}/b/objects.yaml`]: [claim(marked('Prune=false,Delete=false'))],
    }),
    fates: { [CLAIM]: 'deleted' },
  },
  {
    change: 'an Application comes to exclude the file of a claim',
    namespace: 'excluded',
    side: (isNew, namespace) => ({
      ...deployed(namespace, [filler], [own(namespace, { directory: isNew ? { exclude: 'claim.yaml' } : undefined })]),
      [`apps/${namespace}/claim.yaml`]: [claim()],
    }),
    fates: { [CLAIM]: 'deleted' },
  },
  {
    change: 'an Application that is marked Prune=false is removed',
    namespace: 'pinned',
    side: (isNew, namespace) =>
      deployed(
        namespace,
        [claim()],
        untilNow(isNew, own(namespace, { metadata: { ...CASCADE, ...marked('Prune=false') } })),
      ),
    fates: { [CLAIM]: 'left-behind' },
  },
  {
    change: 'an Application is renamed as a claim leaves, and its parent does not prune the old one',
    namespace: 'lingering',
    side: (isNew, namespace) => ({
      ...deployed(
        namespace,
        [filler, ...untilNow(isNew, claim())],
        [application(`${namespace}-parent`, `parents/${namespace}`, namespace, { prune: false })],
      ),
      [`parents/${namespace}/all.yaml`]: [own(namespace, {}, `${namespace}-${isNew ? 'new' : 'old'}`)],
    }),
    fates: { [CLAIM]: 'deleted' },
  },
];
