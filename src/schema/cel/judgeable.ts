// Where the engine would take too long over a rule, or might answer otherwise than the API server.
import type { ASTNode } from '@marcbachmann/cel-js';
import { Untyped } from '../../manifest/json';

/** The server's own limit on the cost of one rule. */
const MAX_STEPS = 1_000_000;
const LOOPS = ['all', 'exists', 'exists_one', 'map', 'filter'];
/** Go counts and orders code points, and changes only ASCII letters. JavaScript does neither. */
const BY_CHARACTER = /^(lowerAscii|upperAscii|trim|indexOf|lastIndexOf|substring|charAt|split|[<>]=?)$/;
const NOT_ASCII = /[^\0-\x7f]/;

function childrenOf({ op, args }: ASTNode): ASTNode[] {
  return op === 'value' ? [] : [args as Untyped].flat(3).filter((each) => each?.op);
}

function nodesOf(node: ASTNode): ASTNode[] {
  return [node, ...childrenOf(node).flatMap(nodesOf)];
}

/** How many loops lie within one another. A search of a list is one too. */
function depthOf(node: ASTNode): number {
  const deepest = (nodes: readonly ASTNode[]): number => Math.max(0, ...nodes.map(depthOf));
  if (node.op === 'rcall' && LOOPS.includes(node.args[0]))
    return Math.max(depthOf(node.args[1]), 1 + deepest(node.args[2]));
  return Math.max(node.op === 'in' && node.args[1].op !== 'list' ? 1 : 0, deepest(childrenOf(node)));
}

/** The size of the largest list or map in a value. */
function widthOf(value: Untyped): number {
  if (typeof value !== 'object' || value === null) return 1;
  const items = Object.values(value);
  return items.reduce((width: number, item) => Math.max(width, widthOf(item)), items.length);
}

/** A test of the values that an expression is to be given. */
export function judgeable(tree: ASTNode): (values: readonly unknown[]) => boolean {
  const nodes = nodesOf(tree);
  const depth = depthOf(tree);
  const written = Math.max(0, ...nodes.map((node) => (node.op === 'list' ? node.args.length : 0)));
  const literals = nodes
    .map((node) => (node.op === 'value' && typeof node.args === 'string' ? node.args : ''))
    .join('');
  const goesByCharacter = nodes.some((node) => BY_CHARACTER.test(node.op === 'rcall' ? node.args[0] : node.op));
  return (values) =>
    (depth < 2 || Math.max(written, widthOf(values)) ** depth <= MAX_STEPS) &&
    !(goesByCharacter && NOT_ASCII.test(literals + JSON.stringify(values)));
}
