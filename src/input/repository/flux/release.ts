// Renders a HelmRelease as helm-controller does. See internal/action/install.go in fluxcd/helm-controller.
import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { leavesOf, record } from '../../../manifest/json';
import { Doubt } from '../../../manifest/resource';
import { FluxObject, releaseTargetOf } from '../../../model/flux';
import { withDefaultNamespace } from '../../files';
import { NotRead } from '../../unit';
import { Fingerprint } from '../fingerprint';
import { RenderError } from '../render-sandbox';
import { Repository } from '../repository';
import { Installation } from '../sources/helm';
import { SourceReader } from '../sources/source-reader';
import { HeldObjects } from './held';
import { isUnfilled, ReleaseChart } from './release-chart';
import { postRendered } from './release-output';
import { ReleaseValues } from './release-values';

const MAX_NAME = 53;
const HASH_LENGTH = 12;

function shortened(name: string): string {
  if (name.length <= MAX_NAME) return name;
  const hash = createHash('sha256').update(name).digest('hex');
  return `${name.slice(0, MAX_NAME - HASH_LENGTH - 1)}-${hash.slice(0, HASH_LENGTH)}`;
}

function doubtOf({ spec, document }: FluxObject, values: ReleaseValues): Doubt | undefined {
  const hasPlaceholder = leavesOf([values.merged, spec.postRenderers, spec.commonMetadata]).some(isUnfilled);
  const reason = values.doubt ?? (hasPlaceholder ? 'some of its values are filled in only in the cluster' : undefined);
  return document.origin.doubt ?? (reason === undefined ? undefined : { reason });
}

function installationOf({ repository }: SourceReader, release: FluxObject, values: ReleaseValues): Installation {
  const { name, namespace } = releaseTargetOf(release);
  if (isUnfilled(name + namespace)) throw new NotRead('its name or namespace has a variable whose value is not known');
  const { install, test } = release.spec;
  const file = join(repository.sandbox.newFolder(), 'values');
  writeFileSync(file, JSON.stringify(values.merged));
  const options = {
    releaseName: shortened(name),
    namespace,
    valuesFiles: [file],
    skipCrds: install?.crds === 'Skip',
    skipTests: test?.enable !== true,
    skipSchemaValidation: install?.disableSchemaValidation === true,
  };
  return { options, given: values.given, doubt: doubtOf(release, values) };
}

/** All that its objects depend on. When and how they are applied is no part of that. */
function addInputs(inputs: Fingerprint, release: FluxObject, chart: ReleaseChart, values: ReleaseValues): void {
  const { spec } = release;
  const { name, namespace } = releaseTargetOf(release);
  inputs.addValue('its name or destination', [name, namespace, spec.kubeConfig]);
  chart.addTo(inputs);
  inputs.addValue('its values', values.merged);
  values.addUnknownTo(inputs);
  for (const key of ['postRenderers', 'postRenderStrategy', 'commonMetadata'])
    inputs.addValue(`spec.${key}`, spec[key]);
  const [install, upgrade] = [spec.install, spec.upgrade].map(record);
  inputs.addValue('spec.install', [install.crds === 'Skip', !!install.disableHooks]);
  inputs.addValue('spec.upgrade', [upgrade.crds ?? 'Skip', !!upgrade.disableHooks, !!upgrade.preserveValues]);
  inputs.mentions.add([values.merged, spec.postRenderers]);
}

/** With values that we lack, only a template that cannot be parsed is sure to fail. */
function allowingForValues(error: unknown, doubt: Doubt | undefined): unknown {
  const mayFollow = error instanceof RenderError && !error.programMessage.includes('parse error at');
  return doubt && mayFollow ? new NotRead(`it could not be rendered, and ${doubt.reason}`) : error;
}

/** The objects of a HelmRelease, each in the namespace that it would be applied to. */
export async function readRelease(
  repository: Repository,
  release: FluxObject,
  cluster: HeldObjects,
): Promise<SourceReader> {
  const reader = new SourceReader(repository, release.document.origin);
  const [chart, values] = [new ReleaseChart(reader, release, cluster), new ReleaseValues(release, cluster)];
  let installation: Installation | undefined;
  const failures: unknown[] = [];
  const attempt = (work: () => Promise<void>): Promise<void> =>
    work().catch((error) => void failures.push(allowingForValues(error, installation?.doubt)));

  await attempt(async () => {
    const render = await chart.locate().catch((error) => Promise.reject(values.fault ?? error));
    if (values.fault) throw values.fault;
    await render((installation = installationOf(reader, release, values)));
  });
  // A chart whose dependencies are remote has given some of its objects.
  const rendered = reader.documents.splice(0);
  await attempt(async () => {
    const documents = await postRendered(reader, release, rendered);
    reader.add(withDefaultNamespace(documents, releaseTargetOf(release).namespace));
  });

  if (failures.length > 0)
    await reader.fail(failures[0], 'its chart', (inputs) => addInputs(inputs, release, chart, values));
  else if (values.lacking) await reader.fail(values.lacking, 'its values', (inputs) => values.addUnknownTo(inputs));
  if (failures.length > 0 && chart.name) reader.charts.unshift(chart.name);
  return reader;
}
