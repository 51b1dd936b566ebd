import { IConstruct } from 'constructs';
import { FindingId } from '../manifest/finding-ids';
import { reportError } from '../chart/declarations';
import { checkPropNames, PropNames } from '../chart/prop-names';
import { Placement, placementProblems } from '../chart/placement';
import { DATA_KEY, DNS_SUBDOMAIN, isPort, QUANTITY, Syntax } from '../manifest/syntax';
import { AcmeServer } from './acme-server';
import { ComputeResources, SecretKeyRef } from './props';

/** Reports a construct's bad props, all at once at synthesis. A prop that is undefined passes. */
export class PropChecker {
  public constructor(private readonly construct: IConstruct) {}

  public refuse(id: FindingId, cause: string, fix: string): void {
    reportError(this.construct, { id, cause, fix });
  }

  /** @param prop the name of the object, or the empty string for the construct's own props */
  public known<Props>(prop: string, given: Props | undefined, names: PropNames<Props>): void {
    checkPropNames(this.construct, prop, given, names);
  }

  /** The value if one of the class's factories made it. Anything else is refused and counts as unset, so that the constructor can go on. */
  public made<T>(
    prop: string,
    value: T | undefined,
    type: { readonly name: string; readonly prototype: T },
  ): T | undefined {
    // By name, because an app may hold two copies of the library.
    for (
      let prototype = value && Object.getPrototypeOf(value);
      prototype;
      prototype = Object.getPrototypeOf(prototype)
    ) {
      if (prototype.constructor.name === type.name) return value;
    }
    if (value !== undefined)
      this.refuse(
        'invalid-value',
        `${prop} is not made by ${type.name}`,
        `use one of the static methods of ${type.name}`,
      );
    return undefined;
  }

  /** The value if it is a list. A string would otherwise be taken letter by letter. */
  public list<T>(prop: string, value: T[] | undefined): T[] | undefined {
    if (value === undefined || Array.isArray(value)) return value;
    this.refuse('invalid-value', `${prop} is not a list`, 'put it in square brackets');
    return undefined;
  }

  /** JavaScript callers have no compiler to tell them. */
  public required(prop: string, value: unknown): void {
    if (value === undefined || value === null) this.refuse('missing-prop', `${prop} is not set`, `set ${prop}`);
  }

  public syntax(id: FindingId, prop: string, value: string | undefined, syntax: Syntax): void {
    if (value !== undefined && !syntax.accepts(value))
      this.refuse(id, `${prop} is ${JSON.stringify(value)}`, `use ${syntax.expected}`);
  }

  public name(prop: string, value: string | undefined, syntax: Syntax = DNS_SUBDOMAIN): void {
    this.syntax('invalid-name', prop, value, syntax);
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
    // Someone may have passed the secret itself, so a value of the wrong shape is not printed.
    if (typeof ref?.name !== 'string' || typeof ref.key !== 'string') {
      this.refuse(
        'invalid-secret-ref',
        `${prop} is not a reference to a Secret`,
        'give { name, key } of a Secret that exists in the cluster',
      );
      return;
    }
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
      this.required(`${prop}.externalAccountBinding.keyId`, externalAccountBinding.keyId || undefined);
      this.secretKey(`${prop}.externalAccountBinding.hmacKey`, externalAccountBinding.hmacKey ?? null);
    }
  }
}
