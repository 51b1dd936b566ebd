// The checks of operators' kinds. Those of each project are loaded only where the input has one of its kinds.
/* eslint-disable @typescript-eslint/no-require-imports */
import { ARGO } from '../../model/ecosystems/argo-cd';
import { CERT_MANAGER } from '../../model/ecosystems/cert-manager';
import { customKinds } from '../../model/knowledge';
import { ObjectIndex } from '../../model/object-index';
import { TRAEFIK_GROUP } from '../../model/routes/traefik-references';
import type * as ArgoCd from '../argo-cd';
import type * as Certificates from '../certificates/invalid-certificates';
import { Check } from '../check';
import type * as Traefik from '../traefik';
import type * as Known from './known-kinds';

function has(objects: ObjectIndex, group: string): boolean {
  return objects.view(customKinds).some(([first]) => first.group === group);
}

/** Their fields, where no CRD is at hand. */
export const customFields: Check = (install) =>
  install.objects.view(customKinds).length > 0 ? (require('./known-kinds') as typeof Known).knownKinds(install) : [];

/** The rules that no schema holds. */
export const customRules: Check = (install) => {
  const { objects } = install;
  const isOfArgoCd = has(objects, ARGO) || objects.platform.argoCd.setsComparison === false;
  return [
    ...(isOfArgoCd ? (require('../argo-cd') as typeof ArgoCd).ARGO_CD_CHECKS : []),
    ...(has(objects, CERT_MANAGER)
      ? [(require('../certificates/invalid-certificates') as typeof Certificates).invalidCertificates]
      : []),
    ...(has(objects, TRAEFIK_GROUP) ? (require('../traefik') as typeof Traefik).TRAEFIK_CHECKS : []),
  ].flatMap((check) => check(install));
};
