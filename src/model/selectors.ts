import { list, record, Untyped } from '../manifest/json';

/** Kubernetes' label selector. An absent one matches everything. */
export function matchesSelector(selector: Untyped, labels: Readonly<Record<string, unknown>>): boolean {
  if (!selector) return true;
  return (
    Object.entries(record(selector.matchLabels)).every(([key, value]) => labels[key] === value) &&
    list(selector.matchExpressions)
      .map(record)
      .every(({ key, operator, values }) => {
        const holds =
          operator === 'In' || operator === 'NotIn' ? list(values).includes(labels[key]) : Object.hasOwn(labels, key);
        return operator === 'NotIn' || operator === 'DoesNotExist' ? !holds : holds;
      })
  );
}
