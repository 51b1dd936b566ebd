import { hasBuiltInHealth } from '../../deployers/flux/health-checks';
import { isBuiltInGroup } from '../../manifest/kinds';
import { Resource } from '../../manifest/resource';

/** A set of the objects that have a health, as one bit for each. */
export type Gates = bigint;

export const NO_GATES: Gates = BigInt(0);

export function includes(all: Gates, some: Gates): boolean {
  return (all & some) === some;
}

export class GateSet {
  private readonly bits = new Map<Resource, Gates>();
  private readonly members: Resource[] = [];

  /** No bit for an object that is done once it exists. */
  public readonly bitOf = (resource: Resource): Gates => {
    if (isBuiltInGroup(resource.group) && !hasBuiltInHealth(resource)) return NO_GATES;
    if (!this.bits.has(resource)) this.bits.set(resource, BigInt(1) << BigInt(this.members.push(resource) - 1));
    return this.bits.get(resource)!;
  };

  public membersOf(gates: Gates): Resource[] {
    const digits = gates.toString(2);
    return [...digits.matchAll(/1/g)].map(({ index }) => this.members[digits.length - 1 - index]);
  }
}
