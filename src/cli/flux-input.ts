import { fluxOrderOf, LayerOrder } from '../checks/flux/order';
import { platformIn } from '../input/platform';
import { FLUX_ROOT } from '../manifest/annotations';
import { annotationOf, Document } from '../manifest/resource';
import { Reading, surroundingsOf } from './input';

/** Flux has no waves, so its order is read and not planned. */
export function fluxOrderIn(reading: Reading): LayerOrder[] {
  const isWritten = ({ body }: Document): boolean => annotationOf(body, FLUX_ROOT) !== undefined;
  const hasFlux = reading.units.some(({ flux, documents }) => flux || documents.some(isWritten));
  return hasFlux ? fluxOrderOf(platformIn(reading.units, surroundingsOf(reading))) : [];
}

export function withoutFlux(reading: Reading): Reading {
  return { ...reading, units: reading.units.filter(({ flux }) => !flux) };
}
