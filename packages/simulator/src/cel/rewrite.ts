import type { ASTNode } from '@marcbachmann/cel-js';
import { FUNCTIONS } from './functions.js';

const RESERVED =
  /^__(true|false|null|in|as|break|const|continue|else|for|function|if|import|let|loop|package|namespace|return|var|void|while)__$/;
const NAMESPACES: readonly string[] = Object.freeze(['sets', 'format']);
const QUANTIFIERS: readonly string[] = Object.freeze(['all', 'exists', 'exists_one', 'existsOne']);

/** The name under which one of our functions is known to the library, which lets none of its own be replaced. */
export function ownName(name: string): string {
  return `kubernetes_${name.replace('.', '_')}`;
}

/**
 * Prints a rule again, so that it calls our functions wherever the library lacks one or differs from Kubernetes: its
 * `matches` is not RE2, its `==` heeds the order of a set, and its `has` takes no index.
 */
export function rewrite(source: string, root: ASTNode): { text: string; usesOldSelf: boolean } {
  let usesOldSelf = false;
  const list = (nodes: readonly ASTNode[]): string => nodes.map(print).join(', ');
  const keyOf = (name: string): string => JSON.stringify(name.replace(RESERVED, '$1'));

  function call(name: string, args: readonly ASTNode[]): string {
    const [first] = args;
    if (name === 'has' && first?.op === '.')
      return `${ownName(name)}(${print(first.args[0])}, ${keyOf(first.args[1])})`;
    return `${name === 'duration' || Object.hasOwn(FUNCTIONS, name) ? ownName(name) : name}(${list(args)})`;
  }

  function method(name: string, receiver: ASTNode, args: readonly ASTNode[]): string {
    if (receiver.op === 'id' && NAMESPACES.includes(receiver.args)) {
      const qualified = `${receiver.args}.${name}`;
      if (!Object.hasOwn(FUNCTIONS, qualified)) throw new Error(`there is no function ${qualified}`);
      return call(qualified, args);
    }
    if (Object.hasOwn(FUNCTIONS, name)) return call(name, [receiver, ...args]);
    if (!QUANTIFIERS.includes(name) || args.length !== 3) return `${print(receiver)}.${name}(${list(args)})`;
    const [key, value, test] = args.map(print);
    const entry = ownName(`entry_${key}`);
    const body = `cel.bind(${key}, ${entry}[0], cel.bind(${value}, ${entry}[1], ${test}))`;
    return `${ownName('entries')}(${print(receiver)}).${name.replace('One', '_one')}(${entry}, ${body})`;
  }

  function print(node: ASTNode): string {
    switch (node.op) {
      case 'value':
        return typeof node.args === 'string' ? JSON.stringify(node.args) : source.slice(node.start, node.end);
      case 'id':
        usesOldSelf ||= node.args === 'oldSelf';
        return node.args;
      case '.':
        return `${print(node.args[0])}[${keyOf(node.args[1])}]`;
      case '.?':
        return `${print(node.args[0])}[?${keyOf(node.args[1])}]`;
      case '[]':
        return `${print(node.args[0])}[${print(node.args[1])}]`;
      case '[?]':
        return `${print(node.args[0])}[?${print(node.args[1])}]`;
      case 'call':
        return call(...node.args);
      case 'rcall':
        return method(...node.args);
      case 'list':
        return `[${list(node.args)}]`;
      case 'map':
        return `{${node.args.map((entry) => entry.map(print).join(': ')).join(', ')}}`;
      case '?:':
        return `(${print(node.args[0])} ? ${print(node.args[1])} : ${print(node.args[2])})`;
      case '!_':
      case '-_':
        return `(${node.op[0]}${print(node.args)})`;
      case '==':
        return `${ownName('equal')}(${list(node.args)})`;
      case '!=':
        return `(!${ownName('equal')}(${list(node.args)}))`;
      case '+':
        return `(${ownName('ordered')}(${print(node.args[0])}) + ${print(node.args[1])})`;
      default:
        return `(${print(node.args[0])} ${node.op} ${print(node.args[1])})`;
    }
  }

  const text = print(root);
  return { text, usesOldSelf };
}
