// From kubernetes-sigs/kro: api/v1alpha1.
import { chart, Ecosystem } from './ecosystem';

export const kro: Ecosystem = {
  kinds: [
    { kind: 'kro.run/ResourceGraphDefinition', provides: ["$(spec.schema.group|'kro.run')/$(spec.schema.kind)"] },
  ],
  charts: [chart('kro', 'kro.run/ResourceGraphDefinition')],
};
