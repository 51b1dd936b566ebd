import { itemsOf, WAIT_FOR } from '../../manifest/annotations';
import { appendTo } from '../../manifest/json';
import { isBuiltInGroup } from '../../manifest/kinds';
import { annotationOf, Resource } from '../../manifest/resource';
import { builtInKindsByName } from '../../schema/built-in/versions';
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

const ITEM = /^([A-Za-z]\w*)(?:\.([-a-z0-9.]+))?\/(?:([-a-z0-9]+)\/)?([^\s/=]+)(?:\s*=\s*(\w+))?$/;

/** What kubectl also takes for the kinds that are usually waited for. */
const SHORT_NAMES: Readonly<Record<string, string>> = {
  sts: 'statefulset',
  deploy: 'deployment',
  ds: 'daemonset',
  svc: 'service',
  cm: 'configmap',
  pvc: 'persistentvolumeclaim',
  po: 'pod',
};

/** By lower-case name and by plural, as kubectl takes either. */
function kindsByName(objects: ObjectIndex): Map<string, Kind[]> {
  const builtIn = [...builtInKindsByName()].map(([kind, [{ group }]]): Kind => [group, kind]);
  const custom = objects.kinds.flatMap(([{ group, kind }]): Kind[] => (isBuiltInGroup(group) ? [] : [[group, kind]]));
  const byName = new Map<string, Kind[]>();
  for (const kind of [...builtIn, ...custom])
    for (const name of new Set([kind[1].toLowerCase(), objects.pluralOf(...kind)])) appendTo(byName, name, kind);
  for (const [short, name] of Object.entries(SHORT_NAMES)) byName.set(short, byName.get(name)!);
  return byName;
}

function parse(objects: ObjectIndex, from: Resource, item: string): Wait {
  const [, kind, group, namespace, name, written = 'ready'] = ITEM.exec(item) ?? [];
  const strength = written.toLowerCase();
  if (!kind || (strength !== 'ready' && strength !== 'present')) return { from, item, kinds: [], strength: 'ready' };
  const named = objects.view(kindsByName).get(kind.toLowerCase()) ?? [];
  const alike = named.filter((each) => group === undefined || each[0] === group);
  const found = alike.filter((each) => objects.find(...each, namespace ?? from.namespace, name));
  const kinds = found.length > 0 ? found : alike.slice(0, 1);
  return { from, item, target: { kind, namespace, name }, kinds, strength };
}

export function writtenWaits(objects: ObjectIndex): Wait[] {
  return objects
    .view(annotated)
    .flatMap((from) =>
      itemsOf(annotationOf(from.body, WAIT_FOR)?.replaceAll('\n', ',')).map((item) => parse(objects, from, item)),
    );
}

export function referencesOfWaits(objects: ObjectIndex, refer: Refer): void {
  for (const wait of objects.view(writtenWaits)) {
    const details = { namespace: wait.target?.namespace, holder: wait };
    for (const kind of wait.kinds) refer(wait.from, 'wait-for', kind, wait.target?.name, WAIT_FOR, details);
  }
}
