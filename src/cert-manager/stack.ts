import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { emitNamespace } from '../common/emit';
import { PropChecker } from '../common/prop-checker';
import { shaped } from '../common/prop-shape';
import { formatProblem } from '../manifest/finding';
import { AcmeIssuer, AcmeIssuerOptions } from './acme-issuer';
import { installBuiltIn } from './built-in';
import { CaIssuer, CaIssuerOptions } from './ca-issuer';
import { checkProps } from './check-props';
import { helmChartSource, installFromManifests } from './from-manifests';
import { CertManagerInstall, InstallChoice } from './install';
import { IssuerOptions, SelfSignedIssuer } from './issuer';
import { CertManagerStackProps } from './props';
import { flagOf, namespaceAnnotations, Settings, settingsOf } from './settings';
import { BUILT_IN, HELM_CHART, STACK, THROUGH_ARGO_CD } from './shapes';
import { installThroughArgoCd } from './through-argo-cd';

/** The props that an install cannot honour, and what to do instead. */
const UNSUPPORTED: Partial<
  Record<InstallChoice['type'], { props: (keyof CertManagerStackProps)[]; why: string; fix: string }>
> = {
  existing: {
    props: [
      'version',
      'imageRegistry',
      'imagePullSecrets',
      'placement',
      'annotateNamespace',
      'controller',
      'webhook',
      'cainjector',
      'apiCheck',
    ],
    why: 'installs nothing',
    fix: 'set it where cert-manager is installed; solver.placement still places HTTP-01 solver pods',
  },
  fromManifests: {
    props: ['version'],
    why: 'installs the release that its source holds',
    fix: 'choose the release with the source',
  },
};

/** cert-manager, and the issuers that wait until it answers. */
export class CertManagerStack extends Construct {
  /** Where cert-manager runs. */
  public readonly namespace: string;
  /** Where cluster-wide issuers keep their Secrets: `namespace`, unless the controller's flags say otherwise. */
  public readonly clusterResourceNamespace: string;
  /** @internal */
  public readonly _settings: Settings;

  public constructor(scope: Construct, id: string, props: CertManagerStackProps = {}) {
    super(scope, id);
    const check = new PropChecker(this);
    props = shaped(check, '', props, STACK);
    const choice = (props.install ?? CertManagerInstall.builtIn())._choice;
    this._settings = settingsOf(props);
    this.namespace = this._settings.namespace;
    checkProps(this, props, this._settings);
    this.refuseUnsupported(props, choice);

    if (choice.type !== 'existing') emitNamespace(this, this.namespace, namespaceAnnotations(this._settings));
    const controllerArgs = this.install(check, choice);
    this.clusterResourceNamespace =
      flagOf(controllerArgs, 'cluster-resource-namespace')?.replace('$(POD_NAMESPACE)', this.namespace) ??
      this.namespace;
  }

  /** Adds an issuer that orders from Let's Encrypt or another ACME server. */
  public addAcmeIssuer(name: string, options: AcmeIssuerOptions = {}): AcmeIssuer {
    return new AcmeIssuer(this, this.issuerId(name, options), { ...options, name, certManager: this });
  }

  /** Adds a private certificate authority. */
  public addCaIssuer(name: string, options: CaIssuerOptions = {}): CaIssuer {
    return new CaIssuer(this, this.issuerId(name, options), { ...options, name, certManager: this });
  }

  /** Adds an issuer whose certificates sign themselves. */
  public addSelfSignedIssuer(name: string, options: IssuerOptions = {}): SelfSignedIssuer {
    return new SelfSignedIssuer(this, this.issuerId(name, options), { ...options, name, certManager: this });
  }

  /**
   * One of the stack's objects, for patches. Throws if there is none.
   *
   * @param kind such as `Deployment`
   * @param name such as `cert-manager-webhook`
   */
  public find(kind: string, name: string): ApiObject {
    const ofKind = this.node
      .findAll()
      .filter(ApiObject.isApiObject)
      .filter((object) => object.kind === kind);
    const found = ofKind.find((object) => object.name === name);
    if (found) return found;
    const fix =
      ofKind.length > 0
        ? `use one of ${ofKind.map((object) => object.name).join(', ')}`
        : 'check the kind, and that this install has such objects';
    throw new Error(
      `[${this.node.path}] ${formatProblem({ id: 'no-such-object', cause: `there is no ${kind}/${name}`, fix })}`,
    );
  }

  /** Returns the controller's arguments, as far as they are known. */
  private install(check: PropChecker, choice: InstallChoice): readonly unknown[] {
    const [scope, settings] = [new Construct(this, 'install'), this._settings];
    switch (choice.type) {
      case 'existing':
        return [];
      case 'builtIn':
        installBuiltIn(scope, settings, shaped(check, 'install', choice.options, BUILT_IN).installCrds ?? true);
        return settings.controller?.extraArgs ?? [];
      case 'fromManifests':
        return installFromManifests(scope, settings, choice.source);
      case 'fromHelmChart':
        return installFromManifests(
          scope,
          settings,
          helmChartSource(shaped(check, 'install', choice.options, HELM_CHART), settings),
        );
      case 'throughArgoCd':
        return installThroughArgoCd(scope, settings, shaped(check, 'install', choice.options, THROUGH_ARGO_CD));
    }
  }

  private refuseUnsupported(props: CertManagerStackProps, { type }: InstallChoice): void {
    const unsupported = UNSUPPORTED[type];
    if (!unsupported) return;
    for (const prop of unsupported.props.filter((name) => props[name] !== undefined && props[name] !== false)) {
      new PropChecker(this).refuse(
        'unsupported-prop',
        `${prop} is set, but CertManagerInstall.${type}() ${unsupported.why}`,
        `remove ${prop}, and ${unsupported.fix}`,
      );
    }
  }

  /** A name used twice gets an id of its own, so that synthesis reports the duplicate with every other problem. */
  private issuerId(name: string, { namespace }: IssuerOptions): string {
    let id = namespace ? `issuer-${namespace}-${name}` : `issuer-${name}`;
    while (this.node.tryFindChild(id)) id += '-again';
    return id;
  }
}
