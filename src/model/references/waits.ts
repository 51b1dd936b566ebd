import { listAnnotation, WAIT_FOR } from '../../manifest/annotations';
import { groupBy } from '../../manifest/json';
import { isBuiltInGroup } from '../../manifest/kinds';
import { groupOf, Resource } from '../../manifest/resource';
import { SERVED_VERSIONS } from '../../schema/built-in/versions';
import { annotated } from '../annotated';
import { ObjectIndex } from '../object-index';
import { Kind, Refer } from './reference';

/** One item of the annotation: `Kind[.group]/[namespace/]name`, and `=present` where the object need only exist. */
export interface Wait {
  readonly from: Resource;
  readonly item: string;
  /** Undefined if the item is malformed. */
  readonly target?: { readonly kind: string; readonly namespace?: string; readonly name: string };
  /** Every kind that the item may mean. */
  readonly kinds: readonly Kind[];
  readonly strength: 'ready' | 'present';
}

const ITEM = /^([A-Za-z]\w*)(?:\.([-a-z0-9.]+))?\/(?:([-a-z0-9]+)\/)?([^\s/=]+)(?:\s*=\s*(ready|present))?$/;

/** By lower-case name, as kubectl takes a kind in any case. */
function kindsByName({ kinds }: ObjectIndex): Map<string, Kind[]> {
  const builtIn = [...SERVED_VERSIONS].map(([kind, [version]]): Kind => [groupOf(version), kind]);
  const custom = kinds.flatMap(([{ group, kind }]): Kind[] => (isBuiltInGroup(group) ? [] : [[group, kind]]));
  return groupBy([...builtIn, ...custom], ([, kind]) => kind.toLowerCase());
}

function parse(objects: ObjectIndex, from: Resource, item: string): Wait {
  const [, kind, group, namespace, name, strength = 'ready'] = ITEM.exec(item) ?? [];
  if (!kind) return { from, item, kinds: [], strength: 'ready' };
  const named = objects.view(kindsByName).get(kind.toLowerCase()) ?? [];
  const alike = named.filter((each) => group === undefined || each[0] === group);
  const found = alike.filter((each) => objects.find(...each, namespace ?? from.namespace, name));
  const kinds = found.length > 0 ? found : alike.slice(0, 1);
  return { from, item, target: { kind, namespace, name }, kinds, strength: strength as Wait['strength'] };
}

export function writtenWaits(objects: ObjectIndex): Wait[] {
  return objects
    .view(annotated)
    .flatMap((from) => listAnnotation(from.body, WAIT_FOR).map((item) => parse(objects, from, item)));
}

export function referencesOfWaits(objects: ObjectIndex, refer: Refer): void {
  for (const wait of objects.view(writtenWaits)) {
    const details = { namespace: wait.target?.namespace, holder: wait };
    for (const kind of wait.kinds) refer(wait.from, 'wait-for', kind, wait.target?.name, WAIT_FOR, details);
  }
}
