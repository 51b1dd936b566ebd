// From openshift/api, for what every OpenShift cluster serves. The operator packages, and the resources that go with
// each, are those of redhat-cop/gitops-catalog.
import { chart, each, Ecosystem, NAME, named } from './ecosystem';

/** On a Service, names the Secret that OpenShift makes for it. */
export const SERVING_CERTIFICATE = 'service.beta.openshift.io/serving-cert-secret-name';

const PLATFORM =
  'apps authorization autoscaling build config console helm image imageregistry.operator machine ' +
  'machineconfiguration monitoring network oauth operator project quota route security template user';

export const openshift: Ecosystem = {
  kinds: [
    ...each('project.openshift.io', 'Project ProjectRequest', { makes: named('Namespace', NAME) }),
    { kind: 'machine.openshift.io/MachineSet', supplies: 'nodes' },
  ],
  charts: [
    chart(
      'openshift',
      PLATFORM.split(' ')
        .map((name) => `${name}.openshift.io`)
        .join(' '),
    ),
    chart('cluster-logging', 'logging.openshift.io observability.openshift.io/ClusterLogForwarder'),
    chart('redhat-oadp-operator oadp-operator', 'oadp.openshift.io velero.io'),
    chart('compliance-operator', 'compliance.openshift.io'),
    chart('kubernetes-nmstate-operator', 'nmstate.io'),
    chart('gpu-operator-certified', 'nvidia.com'),
    chart('nfd', 'nfd.openshift.io'),
    chart('odf-operator ocs-operator', 'ocs.openshift.io odf.openshift.io', 'storage'),
    chart('rhacs-operator', 'platform.stackrox.io'),
    chart('servicemeshoperator', 'maistra.io'),
    chart('servicemeshoperator3', 'sailoperator.io'),
  ],
};
