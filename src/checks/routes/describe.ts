import { labelOf } from '../../manifest/resource';
import { Route } from '../../model/routes/routes';

export function describeRoute({ host, path, resource }: Pick<Route, 'host' | 'path' | 'resource'>): string {
  return `${JSON.stringify(host + path)} of ${labelOf(resource)}`;
}
