import { SYNC_WAVE } from '../../deployers/argo-cd/annotations';
import { MAX_WAVE, parseWave } from '../../deployers/argo-cd/waves';
import { about, errorAt } from '../../findings/finding';
import { labelOf } from '../../manifest/resource';
import { Check } from '../check';
import { isInWaves } from '../deployer';
import { survey } from './survey';

function isMalformed(wave: unknown): boolean {
  return wave !== undefined && parseWave(wave) === undefined;
}

/** Argo CD reads a wave that it cannot parse as no wave, without a word. */
export const malformedWave: Check = ({ objects }) =>
  (objects.view(survey).waves.some(isMalformed) ? objects.own.filter((each) => isInWaves(objects, each)) : []).flatMap(
    (resource) => {
      const wave = resource.body.metadata?.annotations?.[SYNC_WAVE];
      if (!isMalformed(wave)) return [];
      const [problem, fix] = Number.isInteger(wave)
        ? ['a number, and annotations must be strings', `put it in quotes: "${wave}"`]
        : [
            `which is not a whole number between -${MAX_WAVE} and ${MAX_WAVE}`,
            'write one as a string, such as "2" or "-1"',
          ];
      const cause = `${labelOf(resource)} has the sync wave ${JSON.stringify(wave)}, ${problem}`;
      return about(errorAt(resource, 'malformed-wave', cause, fix), wave);
    },
  );
