import { labelOf, Resource } from '../manifest/resource';
import { Edge, isResource } from './edge';

/** An edge between two objects, with any junctions on the way left out. */
export interface Link {
  readonly before: Resource;
  readonly after: Resource;
  readonly strength: Edge['strength'];
  readonly reason: string;
  /** Whether an edge on the way is a guess. */
  readonly guess?: boolean;
}

/** A link that is still being followed through junctions. */
export type Path = Omit<Link, 'after'> & Pick<Edge, 'after'>;

/** The path with one more edge. With no path, the edge starts at an object. */
export function extended(path: Path | undefined, { before, after, strength, reason, guess }: Edge): Path {
  return {
    before: path?.before ?? (before as Resource),
    after,
    strength: path?.strength === 'ready' ? 'ready' : strength,
    reason: path?.reason || reason,
    guess: path?.guess || guess,
  };
}

/** Joins a path of edges, which starts and ends at an object, into links. */
export function linksAlong(edges: readonly Edge[]): Link[] {
  const paths: Path[] = [];
  for (const edge of edges) paths.push(extended(isResource(edge.before) ? undefined : paths.pop(), edge));
  return paths as Link[];
}

const VERBS = { ready: 'waits for', present: 'cannot come before' };

/** One line that completes a sentence about `after`. It is for people: nothing parses it. */
export function waitComment({ before, strength, reason, guess }: Link): string {
  return `${VERBS[strength]} ${labelOf(before)}${guess ? ', as a guess' : ''}: ${reason.replace(/\s+/g, ' ').trim()}`;
}

/** `waitComment` for many links in a row. Neighbours mostly wait for the same thing, and then share the text. */
export function waitCommenter(): (link: Link) => string {
  let last: Link | undefined;
  let comment = '';
  return (link) => {
    if (
      link.before !== last?.before ||
      link.strength !== last.strength ||
      link.reason !== last.reason ||
      link.guess !== last.guess
    ) {
      comment = waitComment((last = link));
    }
    return comment;
  };
}

export function describeLink(link: Link): string {
  return `${labelOf(link.after)} ${waitComment(link)}`;
}
