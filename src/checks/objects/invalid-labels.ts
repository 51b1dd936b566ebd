import { isWaveAnnotation } from '../../deployers/argo-cd/waves';
import { isRecord } from '../../manifest/json';
import { podTemplateOf, WORKLOAD_KINDS } from '../../model/pods';
import { isKind } from '../../manifest/resource';
import { LABEL_VALUE, QUALIFIED_NAME } from '../../manifest/syntax';
import { survey, Survey } from '../annotations/survey';
import { Check } from '../check';
import { FieldReport, inspectEach, isUnset, show } from '../../schema/field-report';

const WITH_SELECTORS = new Set(['Service', ...WORKLOAD_KINDS.map(([, kind]) => kind)]);

type Sort = 'label' | 'annotation';

/** @param goodKeys those that have passed, since an install repeats a few keys thousands of times */
function inspectMap(report: FieldReport, goodKeys: Set<string>, sort: Sort, field: string, map: unknown): void {
  if (isUnset(map)) return;
  const id = sort === 'label' ? 'invalid-label' : 'invalid-annotation';
  if (!isRecord(map)) return report.refuse(id, field, 'is not a map', 'write it as "key: value" lines');
  for (const key in map) {
    const spelling = sort === 'label' || goodKeys.has(key) ? key : key.toLowerCase();
    if (!goodKeys.has(spelling)) {
      if (QUALIFIED_NAME.accepts(spelling)) goodKeys.add(spelling);
      else report.refuse(id, field, `has the key ${show(key)}`, `use ${QUALIFIED_NAME.expected}`, key);
    }
    const value = map[key];
    if (typeof value === 'string') {
      if (sort === 'label' && !LABEL_VALUE.accepts(value))
        report.refuseValue(id, `${field}[${show(key)}]`, value, LABEL_VALUE.expected);
    } else if (!isUnset(value) && !(isWaveAnnotation(key) && field === 'metadata.annotations')) {
      // That one is a malformed wave.
      report.refuse(id, `${field}[${show(key)}]`, `is ${show(value)}, which is not a string`, 'put it in quotes');
    }
  }
}

function isSound({ isWellTyped, annotationKeys, labelKeys, labelValues }: Survey): boolean {
  return (
    isWellTyped &&
    annotationKeys.every((key) => QUALIFIED_NAME.accepts(key.toLowerCase())) &&
    labelKeys.every(QUALIFIED_NAME.accepts) &&
    (labelValues as string[]).every(LABEL_VALUE.accepts)
  );
}

/** Labels, annotations and selectors, on the object and on its pods. */
export const invalidLabels: Check = ({ objects }) => {
  const goodKeys = new Set<string>();
  const isMetadataSound = isSound(objects.view(survey));
  const resources = isMetadataSound ? objects.own.filter(({ kind }) => WITH_SELECTORS.has(kind)) : objects.own;
  return inspectEach(resources, (report) => {
    const { body } = report.resource;
    if (!isMetadataSound) {
      inspectMap(report, goodKeys, 'label', 'metadata.labels', body.metadata?.labels);
      inspectMap(report, goodKeys, 'annotation', 'metadata.annotations', body.metadata?.annotations);
    }
    if (isKind(report.resource, '', 'Service'))
      inspectMap(report, goodKeys, 'label', 'spec.selector', body.spec?.selector);

    const template = podTemplateOf(body);
    if (!template) return;
    inspectMap(report, goodKeys, 'label', 'the nodeSelector', template.spec.nodeSelector);
    if (body.kind === 'Pod') return;
    inspectMap(report, goodKeys, 'label', 'spec.selector.matchLabels', body.spec.selector?.matchLabels);
    inspectMap(report, goodKeys, 'label', 'template.metadata.labels', template.metadata?.labels);
    inspectMap(report, goodKeys, 'annotation', 'template.metadata.annotations', template.metadata?.annotations);
  });
};
