import { IConstruct } from 'constructs';
import { reportError, reportWarning } from '../chart/problems';
import { FindingId } from '../findings/ids';
import { Placement, placementProblems } from '../chart/placement';
import { ValueChecker } from '../findings/value-checker';
import { isPort, QUANTITY } from '../manifest/syntax';
import { AcmeServer } from './acme-server';
import { ComputeResources } from './props';

/** Reports props that have their type but a bad value, all at once at synthesis. A prop that is undefined passes. */
export class PropChecker extends ValueChecker {
  public constructor(private readonly construct: IConstruct) {
    super();
  }

  public get lenient(): PropChecker {
    return this;
  }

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

  public port(prop: string, value: number | undefined): void {
    if (value !== undefined && !isPort(value))
      this.refuse('invalid-port', `${prop} is ${value}`, 'use a whole number from 1 to 65535');
  }

  public wholeNumber(prop: string, value: number | undefined, minimum: number): void {
    if (value !== undefined && !(Number.isInteger(value) && value >= minimum)) {
      this.refuse('invalid-number', `${prop} is ${value}`, `use a whole number from ${minimum} up`);
    }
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
