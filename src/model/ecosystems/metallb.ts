// From metallb/metallb: charts/metallb.
import { chart, each, Ecosystem } from './ecosystem';

export const metallb: Ecosystem = {
  kinds: each('metallb.io', 'IPAddressPool L2Advertisement BGPAdvertisement BGPPeer', { supplies: 'load-balancers' }),
  charts: [chart('metallb metallb-operator', 'metallb.io', 'load-balancers')],
};
