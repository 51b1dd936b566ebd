import { present, Rule } from '../edge';
import { SILENT } from './connect';

/** A reference leads to the first of several equal objects, so the other units' copies must come as early. */
export const copyWithOriginal: Rule = ({ copies }) =>
  [...copies].flatMap(([first, others]) =>
    others.map((copy) => present(copy, first, 'that is its copy', { ...SILENT, waveOnly: true })),
  );
