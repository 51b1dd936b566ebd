// See `ReleaseTargetChanged` in internal/action/verify.go of fluxcd/helm-controller.
import { KubeObject, text } from '../../manifest/json';
import { fluxObjectOf, releaseTargetOf } from '../../model/flux';
import { Sides } from '../sides';

/** A HelmRelease, and how to find the source that it names. */
export interface Release {
  readonly body: KubeObject;
  /** The name of its chart, where that was rendered. */
  readonly chart?: string;
  find(kind: string, namespace: string, name: string): KubeObject | undefined;
}

const PARTS = { name: 'release name', namespace: 'target namespace', storageNamespace: 'storage namespace' } as const;

/** The name in the chart's Chart.yaml. Undefined for a folder in Git that was not rendered. */
function chartNameOf({ body: { spec, metadata }, find, chart: rendered }: Release): string | undefined {
  if (rendered) return rendered;
  const { kind, namespace = metadata?.namespace, name } = spec?.chartRef ?? {};
  const chart = kind ? find(kind, text(namespace), text(name))?.spec : spec?.chart?.spec;
  const path = kind === 'OCIRepository' ? chart?.url : chart?.sourceRef?.kind === 'HelmRepository' && chart.chart;
  return text(path).split('/').filter(Boolean).at(-1);
}

/** Why helm-controller uninstalls the release before it installs the new one, if it does. */
export function whyReinstalled({ before, after }: Sides<Release>): string | undefined {
  if (before.body.kind !== 'HelmRelease') return undefined;
  const [old, now] = [before, after].map(({ body }) => releaseTargetOf(fluxObjectOf({ body, origin: {} })));
  const parts = Object.entries(PARTS).map(([key, part]) => [part, old[key as 'name'], now[key as 'name']]);
  if (after.body.spec?.upgrade?.chartNameChangeStrategy !== 'InPlaceUpdate')
    parts.push(['chart name', chartNameOf(before) ?? '', chartNameOf(after) ?? '']);
  const [part, from, to] = parts.find(([, a, b]) => a && b && a !== b) ?? [];
  return part && `its ${part} changes from ${from} to ${to}`;
}
