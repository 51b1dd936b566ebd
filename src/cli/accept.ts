import { canBeAccepted, isHarm, waiverFor } from '../findings/acceptance';
import { failsRun, Finding } from '../findings/finding';
import { Accepted, WaiverResult } from '../findings/waivers';
import { groupBy } from '../manifest/json';
import { printable } from '../manifest/printable';
import { Io } from './io';

export async function confirms(ask: NonNullable<Io['ask']>, question: string): Promise<boolean> {
  return /^y(es)?$/i.test((await ask(printable(`${question} [y/N] `))).trim());
}

/**
 * Asks about the harm to one object at a time, which has been printed, and stops at the first no. Asks nothing if
 * something else would stop the run anyway.
 */
export async function askAboutHarm(
  { ask }: Io,
  { reported, accepted }: Pick<WaiverResult, 'reported' | 'accepted'>,
  strict = false,
): Promise<{ reported: Finding[]; accepted: readonly Accepted[] }> {
  const stopping = reported.filter((finding) => failsRun(finding, strict));
  if (!ask || !stopping.every((finding) => isHarm(finding) && canBeAccepted(finding, 'waiver')))
    return { reported, accepted };
  for (const [waiver, findings] of groupBy(stopping, waiverFor)) {
    const causes = findings.map(({ cause }) => cause).join('; ');
    if (!(await confirms(ask, `${causes}. Accept ${waiver}?`))) return { reported, accepted };
  }
  return {
    reported: reported.filter((finding) => !stopping.includes(finding)),
    accepted: [...accepted, ...stopping.map((finding) => ({ finding, how: 'at the prompt' }))],
  };
}
