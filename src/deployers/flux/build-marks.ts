// The marks that steer what kustomize-controller makes of an object before it applies it.
import { KubeObject, text } from '../../manifest/json';
import { Mark } from './marks';

export const NO_SUBSTITUTION: Mark = ['kustomize.toolkit.fluxcd.io/substitute', 'disabled'];
const NO_DECRYPTION: Mark = ['kustomize.toolkit.fluxcd.io/decrypt', 'disabled'];

/** Unlike Flux's other marks, this one must be in lower case. */
export function refusesSubstitution({ metadata }: KubeObject): boolean {
  const [key, value] = NO_SUBSTITUTION;
  return metadata?.labels?.[key] === value || metadata?.annotations?.[key] === value;
}

/** Whether Flux applies it only with `decryption`. */
export function needsDecryption(body: KubeObject): boolean {
  const [key, value] = NO_DECRYPTION;
  const isEncrypted = body.kind === 'Secret' && body.apiVersion === 'v1' && Object.hasOwn(body, 'sops');
  return isEncrypted && text(body.metadata?.annotations?.[key]).toLowerCase() !== value;
}
