import { labelOf, Resource } from '../manifest/resource';
import { Edge, isResource } from './edge';

/** An edge between two objects, with any junctions on the way left out. */
export interface Link {
  readonly before: Resource;
  readonly after: Resource;
  readonly strength: Edge['strength'];
  readonly reason: string;
}

/** Joins a path of edges, which starts and ends at an object, into links. */
export function linksAlong(path: readonly Edge[]): Link[] {
  const links: Link[] = [];
  let start = 0;
  path.forEach(({ after }, position) => {
    if (!isResource(after)) return;
    const steps = path.slice(start, position + 1);
    start = position + 1;
    const strength = steps.some((step) => step.strength === 'ready') ? 'ready' : 'present';
    links.push({
      before: steps[0].before as Resource,
      after,
      strength,
      reason: steps.find(({ reason }) => reason)?.reason ?? '',
    });
  });
  return links;
}

const VERBS = { ready: 'waits for', present: 'cannot come before' };

/** One line that completes a sentence about `after`. It is for people: nothing parses it. */
export function waitComment({ before, strength, reason }: Link): string {
  return `${VERBS[strength]} ${labelOf(before)}: ${reason.replace(/\s+/g, ' ').trim()}`;
}

/** `waitComment` for many links in a row. Neighbours mostly wait for the same thing, and then share the text. */
export function waitCommenter(): (link: Link) => string {
  let last: Link | undefined;
  let comment = '';
  return (link) => {
    if (link.before !== last?.before || link.strength !== last.strength || link.reason !== last.reason) {
      comment = waitComment((last = link));
    }
    return comment;
  };
}

export function describeLink(link: Link): string {
  return `${labelOf(link.after)} ${waitComment(link)}`;
}
