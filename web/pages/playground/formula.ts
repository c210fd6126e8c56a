// Reads a small part of Python: assignments, and NumPy's operators, calls and indexing.

export type Expression = { at: number } & (
  | { kind: "constant"; value: number | boolean | string | null; isFloat?: boolean }
  | { kind: "name"; name: string }
  | { kind: "list"; items: Expression[] }
  | { kind: "call"; name: string; args: Expression[]; named: [string, Expression][] }
  | { kind: "index"; of: Expression; parts: (Expression | null)[][] }
);

export interface Statement {
  /** The names that it binds: none, one, or one for each array of a list. */
  targets: string[];
  value: Expression;
}

/** A mistake at an offset into the text. */
export class FormulaError extends Error {
  readonly at: number;

  constructor(message: string, at: number) {
    super(message);
    this.at = at;
  }
}

/** From the loosest to the tightest. Powers and prefixes bind tighter still. */
const BINARY: Record<string, string>[] = [
  {
    "==": "equal",
    "!=": "not_equal",
    "<": "less",
    "<=": "less_equal",
    ">": "greater",
    ">=": "greater_equal",
  },
  { "|": "bitwise_or" },
  { "^": "bitwise_xor" },
  { "&": "bitwise_and" },
  { "<<": "bitwise_left_shift", ">>": "bitwise_right_shift" },
  { "+": "add", "-": "subtract" },
  { "*": "multiply", "/": "divide", "//": "floor_divide", "%": "remainder" },
];
const PREFIX = new Map([
  ["-", "negative"],
  ["+", "positive"],
  ["~", "bitwise_invert"],
]);
const KEYWORDS = new Map([
  ["True", true],
  ["False", false],
  ["None", null],
  ["newaxis", null],
]);
const TOKEN =
  /#.*|import numpy.*|\.\.\.|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|\w+|"[^"\n]*"|'[^'\n]*'|\*\*|\/\/|<<|>>|[<>=!]=|[^ \t\r]/gu;
const MAX_DEPTH = 100;

interface Token {
  text: string;
  at: number;
}

/** Within brackets a line may go on, as in Python. */
function tokenize(source: string): Token[] {
  let open = 0;
  return [...source.matchAll(TOKEN)].flatMap(({ 0: text, index: at }) => {
    open += Number("([".includes(text)) - Number(")]".includes(text));
    return /^(#|import )/.test(text) || (text === "\n" && open > 0) ? [] : { text, at };
  });
}

export function parse(source: string): Statement[] {
  const tokens = tokenize(source);
  let next = 0;
  let depth = 0;

  const peek = (ahead = 0): Token => tokens[next + ahead] ?? { text: "", at: source.length };
  const isName = (token: Token): boolean => /^[A-Za-z_]/.test(token.text);
  const accept = (text: string): boolean => peek().text === text && ++next > 0;
  const call = (name: string, at: number, ...args: Expression[]): Expression => ({
    kind: "call",
    name,
    at,
    args,
    named: [],
  });

  function refuse(expected: string): never {
    const { text, at } = peek();
    const found = text.trim() === "" ? "the end of the line" : `“${text}”`;
    throw new FormulaError(`expected ${expected}, but found ${found}`, at);
  }

  function until<T>(close: string, item: () => T): T[] {
    const items: T[] = [];
    while (!accept(close)) {
      items.push(item());
      if (!accept(",") && peek().text !== close) refuse(`“,” or “${close}”`);
    }
    return items;
  }

  /** `name = value`, or a value alone. A statement may bind several names. */
  function binding(several = false): Statement {
    let count = 1;
    while (several && isName(peek(2 * count - 2)) && peek(2 * count - 1).text === ",") count++;
    const binds = isName(peek(2 * count - 2)) && peek(2 * count - 1).text === "=";
    const targets = binds ? Array.from({ length: count }, (_, n) => peek(2 * n).text) : [];
    next += 2 * targets.length;
    return { targets, value: binary(0) };
  }

  function binary(level: number): Expression {
    const operators = BINARY[level];
    if (!operators) return prefixed();
    let left = binary(level + 1);
    for (let token = peek(); Object.hasOwn(operators, token.text); token = peek()) {
      next++;
      left = call(operators[token.text] as string, token.at, left, binary(level + 1));
      if (level === 0 && Object.hasOwn(operators, peek().text)) {
        throw new FormulaError("comparisons do not chain; write (a < b) & (b < c)", token.at);
      }
    }
    return left;
  }

  function prefixed(): Expression {
    const { text, at } = peek();
    if (++depth > MAX_DEPTH) throw new FormulaError(`nested more than ${MAX_DEPTH} deep`, at);
    const prefix = PREFIX.get(text);
    let value = prefix && accept(text) ? call(prefix, at, prefixed()) : suffixed();
    if (accept("**")) value = call("pow", at, value, prefixed());
    depth--;
    return value;
  }

  function suffixed(): Expression {
    for (let value = atom(); ;) {
      const { at } = peek();
      if (accept("[")) value = { kind: "index", at, of: value, parts: until("]", indexPart) };
      else if (!accept(".")) return value;
      else if (accept("T")) value = call("permute_dims", at, value);
      else if (accept("shape")) value = call("shape", at, value);
      else value = invocation([value]);
    }
  }

  /** One expression, or the bounds between colons. */
  function indexPart(): (Expression | null)[] {
    const bound = () => ([":", ",", "]"].includes(peek().text) ? null : binary(0));
    const bounds = [bound()];
    while (accept(":")) bounds.push(bound());
    return bounds.length === 1 && !bounds[0] ? refuse("an index") : bounds;
  }

  function invocation(args: Expression[]): Expression {
    const { text: name, at } = peek();
    if (!isName(peek()) || peek(1).text !== "(") refuse("a call");
    next += 2;
    const named: [string, Expression][] = [];
    for (const { targets, value } of until(")", binding)) {
      if (targets[0]) named.push([targets[0], value]);
      else args.push(value);
    }
    return { kind: "call", name, at, args, named };
  }

  function atom(): Expression {
    if (peek().text === "np" && peek(1).text === ".") next += 2;
    const { text, at } = peek();
    if (isName(peek()) && peek(1).text === "(") return invocation([]);
    if (accept("[")) return { kind: "list", at, items: until("]", () => binary(0)) };
    if (accept("(")) {
      const items = until(")", () => binary(0));
      return items.length === 1 && peek(-2).text !== ","
        ? (items[0] as Expression)
        : { kind: "list", at, items };
    }
    if (!/^(\w|\.[\d.]|".*"|'.*')/.test(text)) refuse("a value");
    next++;
    if (/^\.?\d/.test(text))
      return { kind: "constant", at, value: Number(text), isFloat: /\D/.test(text) };
    if (/^\W/.test(text))
      return { kind: "constant", at, value: text === "..." ? text : text.slice(1, -1) };
    const keyword = KEYWORDS.get(text);
    return keyword === undefined
      ? { kind: "name", at, name: text }
      : { kind: "constant", at, value: keyword };
  }

  const statements: Statement[] = [];
  while (next < tokens.length) {
    if (accept("\n") || accept(";")) continue;
    statements.push(binding(true));
    if (!["", "\n", ";"].includes(peek().text)) refuse("an operator or a new line");
  }
  return statements;
}
