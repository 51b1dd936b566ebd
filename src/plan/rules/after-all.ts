import { Resource } from '../../manifest/resource';
import { Edge, junction, present, Vertex } from '../edge';

/** Up to here an edge for each pair is cheap, and lets the planner give up one pair at a time. */
const FEW = 8;

/**
 * Connects each of `users` to all of `needed`, through a junction where there are many of both.
 * @param key tells this junction from every other
 */
export function afterAll<User>(
  key: string,
  needed: readonly Resource[],
  users: readonly User[],
  connect: (before: Vertex, user: User) => Edge[],
): Edge[] {
  if (Math.min(needed.length, users.length) <= FEW)
    return users.flatMap((user) => needed.flatMap((before) => connect(before, user)));
  const all = junction(key);
  return [...needed.map((before) => present(before, all, '')), ...users.flatMap((user) => connect(all, user))];
}
