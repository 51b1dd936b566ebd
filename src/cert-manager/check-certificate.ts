import { Construct } from 'constructs';
import { checkCertificateSpec } from '../checks/certificates/certificate-rules';
import { PropChecker } from '../common/prop-checker';
import { Untyped } from '../manifest/json';
import { DNS_LABEL, HOST } from '../manifest/syntax';
import { matching, oneOf } from '../manifest/value-syntax';
import { KEY_USAGES } from '../schema/known/cert-manager';
import { CertificateOptions } from './certificate-options';

const URI = matching(/^[a-z][-a-z0-9+.]*:\S+$/i, 'a URI with a scheme, such as spiffe://example.com/shop');

const PROPS = {
  'privateKey.size': 'keySize',
  'privateKey.algorithm': 'keyAlgorithm',
  'secretTemplate.labels': 'secretLabels',
  'secretTemplate.annotations': 'secretAnnotations',
};

/** Reports what cert-manager's webhook would refuse, and what it would accept though it cannot be meant. */
export function checkCertificate(certificate: Construct, props: CertificateOptions, spec: Untyped): void {
  const check = new PropChecker(certificate);
  checkCertificateSpec(check, spec, PROPS);
  check.name('name', props.name);
  check.name('namespace', props.namespace, DNS_LABEL);
  check.each('invalid-host', 'dnsNames', props.dnsNames, HOST);
  check.each('invalid-certificate', 'uris', props.uris, URI);
  check.each('invalid-certificate', 'usages', props.usages, oneOf(...KEY_USAGES));
  if (spec.privateKey.algorithm === 'Ed25519' && props.keySize !== undefined)
    check.refuse('invalid-certificate', `keySize is ${props.keySize} for an Ed25519 key`, 'leave keySize out');
}
