// A change to an object that was read harms those that use it, and a comparison sees only the users that were read.
import { isDeepStrictEqual } from 'node:util';
import { groupBy, list, memoize, record } from '../manifest/json';
import { labelOf, Resource } from '../manifest/resource';
import { entriesOf } from '../model/keys';
import { ObjectIndex } from '../model/object-index';
import { podTemplateOf } from '../model/pods';
import { provides } from '../model/provides';
import {
  guardsOfSetting,
  isTraefikSetting,
  middlewaresOf,
  RouteGuard,
  TraefikObjects,
} from '../model/routes/traefik-references';
import { Mentions, withoutHash } from './repository/mentions';
import { Side } from './repository/undeployed';
import { InputUnit } from './unit';

function keyOf({ group, kind, namespace, name }: Resource): string {
  return JSON.stringify([group, kind, namespace, withoutHash(name)]);
}

function isSetting({ group, kind }: Resource): boolean {
  return isTraefikSetting(group, kind);
}

/** Nothing depends on what these hold. */
function isOnlyUser({ kind, body }: Resource): boolean {
  return podTemplateOf(body) !== undefined || /(Route|^Ingress|Monitor|^Application)$/.test(kind);
}

function mayGuardLess(before: Resource, after: Resource | undefined): boolean {
  const old = guardsOfSetting(before.body);
  if (!old) return !isDeepStrictEqual(before.body.spec, after?.body.spec);
  const now = (after && guardsOfSetting(after.body)) ?? [];
  const isKept = ({ type, ranges = [] }: RouteGuard): boolean =>
    now.some((each) => each.type === type && list(each.ranges).every((range) => ranges.includes(range)));
  return !old.every(isKept);
}

/** A value is no concern of a user, but a key is. */
function mayServeLess(before: Resource, after: Resource | undefined): boolean {
  if (!after) return true;
  if (isSetting(before)) return false;
  const keysOf = (resource: Resource): string[] => [
    ...entriesOf(resource).map(([key]) => key),
    ...Object.keys(record(resource.body.spec?.encryptedData)),
  ];
  if (!/^(ConfigMap|Secret|SealedSecret)$/.test(before.kind))
    return !isDeepStrictEqual({ ...before.body, metadata: {} }, { ...after.body, metadata: {} });
  const kept = new Set(keysOf(after));
  return !keysOf(before).every((key) => kept.has(key));
}

/** The objects of an old side that something unread may use, and that the change takes from it. */
export class UnreadUsers {
  private readonly indexOf = memoize((unit: InputUnit) => new ObjectIndex(unit.documents));
  private readonly byKey = memoize(({ units }: Side) =>
    groupBy(
      units.flatMap((unit) => this.indexOf(unit).own.map((resource) => ({ unit: unit.name, resource }))),
      ({ resource }) => keyOf(resource),
    ),
  );
  /** For each unit that has some. Several clusters may each have one of an id. */
  private readonly settings = memoize(({ units }: Side) =>
    units.flatMap((unit) => {
      const own = this.indexOf(unit).own.filter(isSetting);
      return own.length > 0 ? { unit, known: new TraefikObjects(own) } : [];
    }),
  );

  public constructor(
    private readonly old: Side,
    private readonly now: Side,
  ) {}

  /** @param unit holds what was not read */
  public lostBy(unit: InputUnit, mentions: Mentions): string[] {
    const objects = this.indexOf(unit);
    const isNamed = (resource: Resource): boolean =>
      [resource, ...provides(objects, resource).objects].some(({ name }) => mentions.has(name));
    const isLost = (resource: Resource): boolean => {
      const after = this.successorOf(unit, resource);
      // The unread part may name a guard by itself.
      if (isSetting(resource) && mayGuardLess(resource, after)) return true;
      return !isOnlyUser(resource) && mayServeLess(resource, after) && isNamed(resource);
    };
    return [...objects.own.filter(isLost), ...this.lostGuards(mentions)].map(labelOf);
  }

  private lostGuards(mentions: Mentions): Resource[] {
    const lost: Resource[] = [];
    const ids = new Set(mentions.traefikIds);
    // The members of a chain are added as it is read.
    for (const id of ids) {
      for (const { unit, known } of this.settings(this.old)) {
        for (const setting of ['Middleware', 'TLSOption'].flatMap((kind) => known.find(kind, id) ?? [])) {
          middlewaresOf(setting.body, setting.body.spec?.chain).forEach((member) => ids.add(member.id));
          if (mayGuardLess(setting, this.successorOf(unit, setting))) lost.push(setting);
        }
      }
    }
    return lost;
  }

  /** In its own unit, or in one that it has moved to. */
  private successorOf({ name }: InputUnit, resource: Resource): Resource | undefined {
    const [before, after] = [this.old, this.now].map((side) => this.byKey(side).get(keyOf(resource)) ?? []);
    const own = after.find(({ unit }) => unit === name);
    return (own ?? after.find(({ unit }) => !before.some((each) => each.unit === unit)))?.resource;
  }
}
