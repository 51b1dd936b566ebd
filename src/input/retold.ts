import { Finding } from '../findings/finding';
import { Origin } from '../manifest/resource';

function placeOf({ file, line }: Origin): string {
  return `${file}:${line}`;
}

/** A source that is refused for one field says more of it than the schema of its Application does. */
export function withoutRetold(findings: readonly Finding[]): Finding[] {
  const refused = new Set(
    findings.flatMap(({ id, origin, subject }) =>
      id === 'invalid-source' && subject ? `${placeOf(origin)} ${subject[0]}` : [],
    ),
  );
  return findings.filter(({ id, resource, subject = [] }) => {
    const [, field] =
      id === 'schema-violation' ? (/\bsources?(?:\[[^\]]*\])?\.(.+)$/.exec(String(subject[0])) ?? []) : [];
    return !(field && resource && refused.has(`${placeOf(resource.origin)} ${field}`));
  });
}
