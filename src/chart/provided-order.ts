import { Chart } from 'cdk8s';
import { appendTo } from '../manifest/json';
import { groupOf } from '../manifest/resource';
import { exactPatternsOf } from '../model/provided-kinds';
import { AppTree } from './app-tree';
import { declarationsOn } from './declarations';
import { environmentOf } from './wave-environment';
import { settingsOf } from './wave-settings';

/** A chart has objects of a kind that another provides. */
export interface ProvidedKind {
  readonly user: Chart;
  readonly provider: Chart;
  readonly kind: string;
}

/** Whether the provider goes to the user's cluster, and whoever installs the user can wait for it. */
function canServe(provider: Chart, user: Chart): boolean {
  const [first, second] = [settingsOf(provider), settingsOf(user)];
  const fits = <T>(own: T | undefined, other: T | undefined): boolean => own === undefined || own === other;
  return (
    fits(environmentOf(provider), environmentOf(user)) &&
    (second?.cluster === undefined || fits(first?.cluster, second.cluster)) &&
    fits(first?.handover?.root, second?.handover?.root) &&
    first?.handover?.destination === second?.handover?.destination
  );
}

/** Where several charts could be the provider, they may be for different clusters, so none is chosen. */
export function providedKinds({ charts }: AppTree): ProvidedKind[] {
  const providers = new Map<string, Chart[]>();
  for (const { chart, declaring } of charts.values()) {
    for (const construct of declaring)
      for (const kind of declarationsOn(construct)!.provides) appendTo(providers, kind, chart);
  }
  if (providers.size === 0) return [];

  return [...charts.values()].flatMap(({ chart: user, objects }) => {
    const kinds = new Map(objects.map((object) => [`${object.apiVersion}/${object.kind}`, object]));
    return [...kinds.values()].flatMap(({ apiVersion, kind }): ProvidedKind[] => {
      const all = exactPatternsOf(groupOf(String(apiVersion)), kind).flatMap((pattern) => providers.get(pattern) ?? []);
      const able = [...new Set(all)].filter((provider) => canServe(provider, user));
      return able.length === 1 && !all.includes(user) ? [{ user, provider: able[0], kind }] : [];
    });
  });
}
