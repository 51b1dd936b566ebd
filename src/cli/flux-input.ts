import { fluxOrderOf, LayerOrder } from '../checks/flux/order';
import { platformIn } from '../input/platform';
import { Reading, surroundingsOf } from './input';

/** Flux has no waves, so its order is read and not planned. */
export function fluxOrderIn(reading: Reading): LayerOrder[] {
  return reading.units.some(({ flux }) => flux) ? fluxOrderOf(platformIn(reading.units, surroundingsOf(reading))) : [];
}

export function withoutFlux(reading: Reading): Reading {
  return { ...reading, units: reading.units.filter(({ flux }) => !flux) };
}
