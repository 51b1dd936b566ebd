// From projectcontour/contour: apis/projectcontour/v1. An HTTPProxy is invalid while anything that it names is
// missing.
import { chart, Ecosystem, named, referenced } from './ecosystem';

export const contour: Ecosystem = {
  kinds: [
    {
      kind: 'projectcontour.io/HTTPProxy',
      needs: [
        ...named('Secret', '$(spec.virtualhost.tls.secretName)'),
        ...named('Service', '$(spec.routes.services.name)', '$(spec.tcpproxy.services.name)'),
        referenced('projectcontour.io/HTTPProxy', 'spec.includes'),
      ],
    },
  ],
  charts: [chart('contour', 'projectcontour.io', 'ingress')],
};
