import { IConstruct } from 'constructs';
import { reportError, reportWarning } from '../chart/problems';
import { FindingId } from '../findings/ids';
import { Placement, placementProblems } from '../chart/placement';
import { DATA_KEY, DNS_SUBDOMAIN, isPort, LABEL_VALUE, QUALIFIED_NAME, QUANTITY, Syntax } from '../manifest/syntax';
import { AcmeServer } from './acme-server';
import { ComputeResources, SecretKeyRef } from './props';

/** Reports props that have their type but a bad value, all at once at synthesis. A prop that is undefined passes. */
export class PropChecker {
  public constructor(private readonly construct: IConstruct) {}

  public refuse(id: FindingId, cause: string, fix: string): void {
    reportError(this.construct, { id, cause, fix });
  }

  /** For what does harm as far as the app shows, which the user may know better. */
  public refuseUnlessWaived(id: FindingId, cause: string, fix: string): void {
    reportError(this.construct, { id, cause, fix, isWaivable: true });
  }

  public warn(id: FindingId, cause: string, fix: string): void {
    reportWarning(this.construct, { id, cause, fix });
  }

  /** A prop that has no effect here. It may have come with settings that several constructs share. */
  public ignores(prop: string, why: string): void {
    this.warn('unsupported-prop', `${prop} is set, but ${why}`, `remove ${prop}`);
  }

  public syntax(id: FindingId, prop: string, value: string | undefined, syntax: Syntax): void {
    if (value !== undefined && !syntax.accepts(value))
      this.refuse(id, `${prop} is ${JSON.stringify(value)}`, `use ${syntax.expected}`);
  }

  public name(prop: string, value: string | undefined, syntax: Syntax = DNS_SUBDOMAIN): void {
    this.syntax('invalid-name', prop, value, syntax);
  }

  public each(id: FindingId, prop: string, values: readonly string[] | undefined, syntax: Syntax): void {
    for (const value of values ?? []) this.syntax(id, prop, value, syntax);
  }

  public names(prop: string, values: readonly string[] | undefined, syntax: Syntax = DNS_SUBDOMAIN): void {
    this.each('invalid-name', prop, values, syntax);
  }

  public annotations(prop: string, annotations: Record<string, string> = {}): void {
    this.names(prop, Object.keys(annotations), QUALIFIED_NAME);
  }

  public labels(prop: string, labels: Record<string, string> = {}): void {
    for (const [key, value] of Object.entries(labels)) {
      this.name(prop, key, QUALIFIED_NAME);
      this.name(`${prop}.${key}`, value, LABEL_VALUE);
    }
  }

  public port(prop: string, value: number | undefined): void {
    if (value !== undefined && !isPort(value))
      this.refuse('invalid-port', `${prop} is ${value}`, 'use a whole number from 1 to 65535');
  }

  public wholeNumber(prop: string, value: number | undefined, minimum: number): void {
    if (value !== undefined && !(Number.isInteger(value) && value >= minimum)) {
      this.refuse('invalid-number', `${prop} is ${value}`, `use a whole number from ${minimum} up`);
    }
  }

  public secretKey(prop: string, ref: SecretKeyRef | undefined): void {
    if (ref === undefined) return;
    this.name(`${prop}.name`, ref.name);
    this.name(`${prop}.key`, ref.key, DATA_KEY);
  }

  public resources(prop: string, resources: ComputeResources | undefined): void {
    for (const part of ['requests', 'limits'] as const) {
      for (const [name, quantity] of Object.entries(resources?.[part] ?? {}))
        this.syntax('invalid-size', `${prop}.${part}.${name}`, quantity, QUANTITY);
    }
  }

  public placement(prop: string, placement: Placement | undefined): void {
    for (const problem of placementProblems(prop, placement)) reportError(this.construct, problem);
  }

  public acmeServer(prop: string, server: AcmeServer | undefined): void {
    if (server === undefined) return;
    if (!/^https:\/\/[^\s/@]+(\/\S*)?$/.test(server.directoryUrl)) {
      this.refuse(
        'invalid-url',
        `${prop} has no plain https:// URL`,
        'use the URL of the ACME directory, with no credentials in it',
      );
    }
    const { caBundle, externalAccountBinding } = server._options;
    if (
      caBundle !== undefined &&
      (!caBundle.includes('-----BEGIN CERTIFICATE-----') || caBundle.includes('PRIVATE KEY'))
    ) {
      this.refuse(
        'invalid-ca-bundle',
        `${prop} has a caBundle that holds no certificate, or holds a private key`,
        'give the CA certificates alone, in PEM',
      );
    }
    if (externalAccountBinding) {
      const keyId = `${prop}.externalAccountBinding.keyId`;
      if (!externalAccountBinding.keyId) this.refuse('missing-prop', `${keyId} is not set`, `set ${keyId}`);
      this.secretKey(`${prop}.externalAccountBinding.hmacKey`, externalAccountBinding.hmacKey);
    }
  }
}
