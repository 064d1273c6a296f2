// Prints, for declarations drawn from a repository, the lines on which the TypeScript compiler
// resolves a name to each. Usage: node typescript.mjs NODE_MODULES REPOSITORY COUNT

import { createHash } from "node:crypto";
import { createRequire } from "node:module";
import { join, relative } from "node:path";

/** @import { Identifier, Node } from "typescript" */

const [tools = "", root = "", count = ""] = process.argv.slice(2);
/** @type {typeof import("typescript")} */
const ts = createRequire(import.meta.url)(join(tools, "typescript"));

const { config } = ts.readConfigFile(join(root, "tsconfig.json"), ts.sys.readFile);
const { options } = ts.parseJsonConfigFileContent(config ?? {}, ts.sys, root);
const paths = ts.sys.readDirectory(root, [".ts", ".tsx"], ["**/node_modules"]);
const program = ts.createProgram(paths, options);
const checker = program.getTypeChecker();

/** @type {(node: Node) => [string, number]} */
const lineOf = (node) => {
  const file = node.getSourceFile();
  return [
    relative(root, file.fileName),
    file.getLineAndCharacterOfPosition(node.getStart()).line + 1,
  ];
};

/**
 * The qualified name, if `name` is that of a top-level declaration or of a class's method.
 * @param {Identifier} name
 */
function declaredAs(name) {
  const node = name.parent;
  if (!("name" in node) || node.name !== name) return undefined;
  const statement = ts.isVariableDeclaration(node) ? node.parent.parent : node;
  if (ts.isSourceFile(statement.parent)) return name.text;
  const owner = node.parent;
  const isMethod = ts.isMethodDeclaration(node) || ts.isGetAccessor(node);
  const isOfClass = ts.isClassDeclaration(owner) && ts.isSourceFile(owner.parent);
  return isMethod && isOfClass ? `${owner.name?.text}.${name.text}` : undefined;
}

/** @param {Identifier} name */
function declarationsOf(name) {
  const { parent } = name;
  let symbol = ts.isShorthandPropertyAssignment(parent)
    ? checker.getShorthandAssignmentValueSymbol(parent)
    : checker.getSymbolAtLocation(name);
  if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
  return symbol?.declarations ?? [];
}

/** @type {Map<string, Identifier[]>} */
const declarations = new Map();
/** @type {Map<string, Identifier[]>} */
const mentions = new Map();
/** @type {Map<string, string[]>} */
const otherNames = new Map();

/** @type {<T>(map: Map<string, T[]>, key: string, value: T) => void} */
const add = (map, key, value) => void (map.get(key)?.push(value) ?? map.set(key, [value]));

/** @param {Node} node */
function visit(node) {
  if (ts.isIdentifier(node)) {
    const [path] = lineOf(node);
    const qualifiedName = declaredAs(node);
    if (qualifiedName && !/test|spec|__/.test(path))
      add(declarations, `${path}#${qualifiedName}`, node);
    add(mentions, node.text, node);
  } else if ((ts.isImportSpecifier(node) || ts.isExportSpecifier(node)) && node.propertyName) {
    add(otherNames, node.propertyName.text, node.name.text);
  }
  ts.forEachChild(node, visit);
}
for (const path of paths) program.getSourceFile(path)?.forEachChild(visit);

/** @type {(key: string) => string} */
const shuffled = (key) => createHash("sha256").update(key).digest("hex");
const drawn = [...declarations].sort(([a], [b]) => (shuffled(a) < shuffled(b) ? -1 : 1));

const truths = drawn.slice(0, Number(count)).map(([key, own]) => {
  const [path, qualifiedName] = key.split(/#(.*)/);
  const name = own[0]?.text ?? "";
  const names = new Set([name, ...(otherNames.get(name) ?? [])]);
  const ownLines = own.map((it) => lineOf(it).join());
  const uses = [...names]
    .flatMap((it) => mentions.get(it) ?? [])
    .filter((use) => !ownLines.includes(lineOf(use).join()));
  const references = uses.filter((use) =>
    own.some((it) => declarationsOf(use).some((found) => found === it.parent)),
  );
  const unresolved = uses.filter((use) => declarationsOf(use).length === 0);
  return {
    path,
    qualifiedName,
    references: references.map(lineOf),
    unresolved: unresolved.map(lineOf),
  };
});
process.stdout.write(JSON.stringify(truths));
