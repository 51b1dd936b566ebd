import { IConstruct } from 'constructs';
import { isRecord, list } from '../../manifest/json';
import { Problem } from '../declarations';
import { Placement, Toleration } from '../placement';
import { checkPropNames } from '../prop-names';
import type { HelmChartOptions } from './manifest-source';
import type { ManifestsProps } from './manifests';

/** Reports unknown props. Returns the values of the wrong sort, with which nothing can be read. */
export function checkShape(manifests: IConstruct, props: ManifestsProps): Problem[] {
  const { placement } = props;
  const helm = props.source?._helmOptions;
  checkPropNames(manifests, '', props, { source: true, namespace: true, placement: true, imageRegistry: true });
  checkPropNames<Placement>(manifests, 'placement', placement, {
    nodeSelector: true,
    tolerations: true,
    affinity: true,
    priorityClassName: true,
  });
  list(placement?.tolerations).forEach((toleration, index) =>
    checkPropNames<Toleration>(manifests, `placement.tolerations[${index}]`, toleration, {
      key: true,
      operator: true,
      value: true,
      effect: true,
      tolerationSeconds: true,
    }),
  );
  checkPropNames<HelmChartOptions>(manifests, 'source', helm, {
    chart: true,
    repoUrl: true,
    version: true,
    releaseName: true,
    values: true,
    valuesFiles: true,
    kubeVersion: true,
    apiVersions: true,
    helmExecutable: true,
  });

  const lists = {
    'placement.tolerations': placement?.tolerations,
    'source.valuesFiles': helm?.valuesFiles,
    'source.apiVersions': helm?.apiVersions,
  };
  const objects = { placement, 'placement.nodeSelector': placement?.nodeSelector, 'source.values': helm?.values };
  const failing = (values: object, test: (value: unknown) => boolean): string[] =>
    Object.entries(values)
      .filter(([, value]) => value !== undefined && !test(value))
      .map(([prop]) => prop);
  return [
    ...failing(lists, Array.isArray).map((prop): Problem => ({
      id: 'invalid-value',
      cause: `${prop} is not a list`,
      fix: 'put it in square brackets',
    })),
    ...failing(objects, isRecord).map((prop): Problem => ({
      id: 'invalid-value',
      cause: `${prop} is not an object`,
      fix: 'give an object in curly brackets, or leave it out',
    })),
  ];
}
