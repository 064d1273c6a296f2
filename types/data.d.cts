// Generated from the Rust types by `npm run generate`.

export type AnyData = Failure | Code | Chunk | ChunkKind | Declaration | DeclarationKind;
/**
 * The kind of a failure, as scripts see it.
 */
export type Code =
  | "invalid_input"
  | "unknown_project"
  | "no_project"
  | "database_newer"
  | "busy"
  | "live_sessions"
  | "usage"
  | "error";
export type ChunkKind = "source" | "doc" | "config";
export type DeclarationKind =
  | (
      | "function"
      | "method"
      | "macro"
      | "class"
      | "struct"
      | "enum"
      | "module"
      | "variable"
      | "field"
    )
  | "interface"
  | "type"
  | "constant"
  | "table"
  | "resource";

/**
 * What a failed call adds to JavaScript's `Error`.
 */
export interface Failure {
  code: Code;
  /**
   * The fields at fault, for `invalid_input`.
   */
  details: string[] | null;
}
/**
 * Whole lines of one file. Lines count from 1.
 */
export interface Chunk {
  kind: ChunkKind;
  startLine: number;
  endLine: number;
  /**
   * The declaration, key or trail of headings that most of the chunk belongs to.
   */
  title: string | null;
  text: string;
  declarations: Declaration[];
}
/**
 * A name that a chunk introduces.
 */
export interface Declaration {
  name: string;
  /**
   * With what encloses it, joined by dots: `Client.send`.
   */
  qualifiedName: string;
  kind: DeclarationKind;
  line: number;
}
