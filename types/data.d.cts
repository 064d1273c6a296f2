// Generated from the Rust types by `npm run generate`.

export type AnyData =
  | OpenOptions
  | IndexOptions
  | SearchOptions
  | Category
  | ResolveOptions
  | GetOptions
  | RulesOptions
  | KnowledgeDraft
  | KnowledgeType
  | KnowledgeStatus
  | KnowledgeScope
  | KnowledgeChanges
  | KnowledgeFilter
  | EngineSettings
  | SystemPrompt
  | Allowed
  | Message
  | ToolCall
  | Usage
  | Reply
  | ToolResult
  | AgentMode
  | Failure
  | Code
  | Progress
  | IndexReport
  | ProjectId
  | RepoReport
  | RepoName
  | SearchResults
  | Mode
  | Hit
  | Kind
  | RepoPath
  | MatchingLine
  | Packet
  | Item
  | Chance
  | Omitted
  | Omission
  | Content
  | Rules
  | Rule
  | OtherRepo
  | OtherPaths
  | Map
  | KnowledgeRecord
  | Anchor
  | AnchorState
  | KnowledgeOrigin
  | Chunk
  | ChunkKind
  | Declaration
  | DeclarationKind
  | Action
  | AgentEvent
  | Strategy
  | Compaction
  | Outcome
  | Stop
  | Question;
/**
 * A hit's kind, with tests told apart from other source.
 */
export type Category = "source" | "test" | "doc" | "config" | "knowledge";
export type KnowledgeType = ("fact" | "decision" | "architecture" | "finding") | "rule" | "diagram";
export type KnowledgeStatus = "confirmed" | "provisional" | "superseded";
export type KnowledgeScope = "project" | "repo";
/**
 * Text in place of Pulse's own instructions, or to add to them.
 */
export type SystemPrompt =
  | string
  | {
      append: string;
    };
export type Message =
  | {
      role: "user";
      content: string;
    }
  | {
      role: "context";
      content: string;
    }
  | (Reply & {
      role: "assistant";
    })
  | (ToolResult & {
      role: "tool";
    });
export type AgentMode = "execute" | "plan";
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
/**
 * Names a project on the command line and in the home. Safe as a folder's name.
 */
export type ProjectId = string;
/**
 * Names a repository within its project. Safe as a folder's name.
 */
export type RepoName = string;
export type Mode = "hybrid" | "lexical" | "exact";
export type Kind = "source" | "doc" | "config" | "knowledge";
/**
 * A path inside a repository: relative, with `/`, and with no `..` to leave by.
 */
export type RepoPath = string;
/**
 * Why a match is not in the packet.
 */
export type Omission = "weak" | "outranked" | "rule" | "stale" | "delivered" | "budget";
/**
 * How anchored code compares with what it was when the record was last verified.
 */
export type AnchorState = ("fresh" | "changed" | "missing") | "unknown";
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
 * Something that a tool is about to do.
 */
export type Action =
  | {
      type: "write";
      path: string;
      before: string;
      after: string;
    }
  | {
      type: "shell";
      command: string;
      cwd: string;
    }
  | {
      type: "opaque";
      tool: string;
    };
export type AgentEvent =
  | {
      type: "text";
      text: string;
    }
  | {
      type: "tool_call";
      id: string;
      name: string;
      input: unknown;
      agent: string | null;
    }
  | (ToolResult & {
      type: "tool_result";
    })
  | {
      type: "file_change";
      path: string;
      diff: string;
    }
  | {
      type: "retry";
      reason: string;
      delayMs: number;
    }
  | (Compaction & {
      type: "compacted";
    })
  | {
      type: "warning";
      message: string;
    };
export type Strategy = "summary" | "pruning";
export type Stop = "done" | "aborted" | "step_limit" | "stuck" | "denied" | "failed";

export interface OpenOptions {
  /**
   * Pulse's home. By default `PULSE_HOME`, else `~/.pulse`.
   */
  home?: string | null;
  /**
   * The project's id. By default the one that `cwd` belongs to.
   */
  project?: string | null;
  /**
   * Act as if standing in this repository.
   */
  repo?: string | null;
  /**
   * The folder to stand in. By default the process's.
   */
  cwd?: string | null;
}
export interface IndexOptions {
  /**
   * Start from nothing.
   */
  rebuild?: boolean | null;
  /**
   * `false` leaves the vectors as they are.
   */
  semantic?: boolean | null;
}
export interface SearchOptions {
  /**
   * The most results to return. By default 10, or 200 matching lines in an exact search.
   */
  limit?: number | null;
  /**
   * Only the best hit of each file.
   */
  files?: boolean | null;
  /**
   * Search this repository alone.
   */
  onlyRepo?: string | null;
  /**
   * Only this folder, file or gitignore pattern, from a repository's root.
   */
  path?: string | null;
  /**
   * Only this component.
   */
  component?: string | null;
  /**
   * Only this language, by name or file ending.
   */
  language?: string | null;
  /**
   * Only this kind of result.
   */
  kind?: Category | null;
  /**
   * List every line that contains the query, grouped by declaration.
   */
  exact?: boolean | null;
  /**
   * Like `exact`, with the query as a regular expression.
   */
  regex?: boolean | null;
  /**
   * Return whole declarations instead of excerpts, up to this many tokens in all.
   */
  budget?: number | null;
  /**
   * `false` matches words only.
   */
  semantic?: boolean | null;
}
export interface ResolveOptions {
  /**
   * The packet's ceiling, in tokens. By default the `contextTokens` setting.
   */
  budget?: number | null;
}
export interface GetOptions {
  /**
   * The `nextOffset` of the page before.
   */
  offset?: number | null;
}
export interface RulesOptions {
  /**
   * Only rules with one of these tags.
   */
  tags?: string[] | null;
  /**
   * This repository's rules, instead of the current one's.
   */
  repo?: string | null;
  /**
   * The rules for these files and folders, instead of those for the working directory.
   */
  paths?: string[] | null;
}
/**
 * A record to add.
 */
export interface KnowledgeDraft {
  type: KnowledgeType;
  title: string;
  body: string;
  /**
   * By default `provisional` for a finding, and `confirmed` for the rest.
   */
  status?: KnowledgeStatus | null;
  /**
   * By default the repository that the caller stands in, if any.
   */
  scope?: KnowledgeScope | null;
  repo?: string | null;
  tags?: string[];
  /**
   * For a rule: globs from the repository's root, such as `web/**`, to which it is limited.
   */
  paths?: string[];
  /**
   * Each `REPO:PATH` or `REPO:PATH#SYMBOL`.
   */
  anchors?: string[];
}
/**
 * The fields of a record to replace.
 */
export interface KnowledgeChanges {
  type?: KnowledgeType | null;
  title?: string | null;
  body?: string | null;
  status?: KnowledgeStatus | null;
  scope?: KnowledgeScope | null;
  repo?: string | null;
  tags?: string[] | null;
  paths?: string[] | null;
  anchors?: string[] | null;
}
/**
 * Which records to list. Each field that is given must match.
 */
export interface KnowledgeFilter {
  type?: KnowledgeType | null;
  status?: KnowledgeStatus | null;
  scope?: KnowledgeScope | null;
  repo?: string | null;
  tag?: string | null;
}
/**
 * Whatever is left out comes from the environment and the config files, as for `pulse code`.
 */
export interface EngineSettings {
  /**
   * The API to speak.
   */
  provider?: ("anthropic" | "chat" | "responses") | null;
  model?: string | null;
  baseUrl?: string | null;
  apiKey?: string | null;
  systemPrompt?: SystemPrompt | null;
  contextWindow?: number | null;
  maxSteps?: number | null;
  allow?: Allowed;
  /**
   * A policy file to enforce.
   */
  policy?: string | null;
  /**
   * Run the plugins, tools and MCP servers that the folder supplies.
   */
  trust?: boolean;
  /**
   * Pulse's home. By default `PULSE_HOME`, else `~/.pulse`.
   */
  home?: string | null;
  /**
   * The folder to work in. By default the process's.
   */
  cwd?: string | null;
  /**
   * The project's id. By default the one that `cwd` belongs to.
   */
  project?: string | null;
}
/**
 * What the agent may do without asking.
 */
export interface Allowed {
  /**
   * Any shell command.
   */
  shell?: boolean;
  /**
   * These commands, exactly as written.
   */
  commands?: string[];
  /**
   * Writes outside the project's repositories.
   */
  writeOutside?: boolean;
}
/**
 * One answer of the model.
 */
export interface Reply {
  content?: string;
  toolCalls?: ToolCall[];
  /**
   * The provider's own reasoning blocks, which the same model expects to get back unchanged.
   */
  reasoning?: unknown[];
  model?: string;
  usage?: Usage;
  /**
   * The model ran out of output tokens.
   */
  truncated?: boolean;
}
export interface ToolCall {
  id: string;
  name: string;
  /**
   * An object, or the text that the model sent if that was not JSON.
   */
  input: {
    [k: string]: unknown;
  };
}
/**
 * Tokens as the provider counted them. The four never overlap.
 */
export interface Usage {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}
export interface ToolResult {
  toolCallId: string;
  toolName: string;
  content: string;
  isError: boolean;
}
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
export interface Progress {
  /**
   * Such as "indexing api" or "embedding".
   */
  step: string;
  done: number;
  total: number;
}
export interface IndexReport {
  project: ProjectId;
  repos: RepoReport[];
  /**
   * How many knowledge records are searchable.
   */
  knowledge: number;
  warnings: string[];
  /**
   * How many texts got a vector.
   */
  embedded: number;
  elapsedMs: number;
}
/**
 * The state of a repository's main checkout, and how this update changed it.
 */
export interface RepoReport {
  name: RepoName;
  files: number;
  chunks: number;
  added: number;
  changed: number;
  removed: number;
  /**
   * What was left out, by reason. A folder that git ignores counts once.
   */
  skipped: {
    binary?: number;
    dependency?: number;
    emptySubmodule?: number;
    excluded?: number;
    generated?: number;
    gitignore?: number;
    knowledge?: number;
    minified?: number;
    nestedRepository?: number;
    pulseignore?: number;
    secret?: number;
    symlink?: number;
    tooLarge?: number;
    unreadable?: number;
    unsupported?: number;
    worktree?: number;
  };
  /**
   * How many linked worktrees are indexed beside it.
   */
  worktrees: number;
}
export interface SearchResults {
  mode: Mode;
  results: Hit[];
  /**
   * In an exact search, how many lines match, whether or not they are all listed.
   */
  total?: number | null;
  warnings: string[];
}
export interface Hit {
  id: string;
  kind: Kind;
  repo: RepoName | null;
  path: RepoPath | null;
  startLine: number | null;
  endLine: number | null;
  /**
   * The declaration, heading or title.
   */
  title: string | null;
  score: number | null;
  /**
   * Whether the file has changed since it was indexed.
   */
  stale: boolean;
  /**
   * The text from `startLine` on, cut short if it is long. In an exact search, the lines of `matches`.
   */
  excerpt: string;
  /**
   * Where the file or the record is on this machine.
   */
  file: string | null;
  /**
   * The type of a knowledge record.
   */
  type: KnowledgeType | null;
  /**
   * What a reader must know before trusting a record.
   */
  caveat: string | null;
  /**
   * The files that are copies of this one, and so have no hit of their own.
   */
  copies?: RepoPath[];
  /**
   * In an exact search, the lines of this declaration that match.
   */
  matches?: MatchingLine[];
}
export interface MatchingLine {
  line: number;
  text: string;
}
export interface Packet {
  /**
   * Empty when nothing is worth the agent's attention.
   */
  text: string;
  bytes: number;
  estimatedTokens: number;
  /**
   * In tokens.
   */
  budget: number;
  items: Item[];
  omitted: Omitted[];
  /**
   * When the index was last known to be current.
   */
  indexedAt: string | null;
  warnings: string[];
}
export interface Item {
  id: string;
  kind: Kind;
  repo: RepoName | null;
  path: RepoPath | null;
  startLine: number | null;
  endLine: number | null;
  /**
   * The declaration, heading or title.
   */
  title: string | null;
  score: number | null;
  /**
   * Whether the file has changed since it was indexed.
   */
  stale: boolean;
  /**
   * The text from `startLine` on, cut short if it is long. In an exact search, the lines of `matches`.
   */
  excerpt: string;
  /**
   * Where the file or the record is on this machine.
   */
  file: string | null;
  /**
   * The type of a knowledge record.
   */
  type: KnowledgeType | null;
  /**
   * What a reader must know before trusting a record.
   */
  caveat: string | null;
  /**
   * The files that are copies of this one, and so have no hit of their own.
   */
  copies?: RepoPath[];
  /**
   * In an exact search, the lines of this declaration that match.
   */
  matches?: MatchingLine[];
  /**
   * Each signal with what it added to the score, such as `path +0.42`.
   */
  reasons: string[];
  /**
   * Set for a pointer that the pointer model chose.
   */
  chance: Chance | null;
}
/**
 * How likely the agent is to use a file.
 */
export interface Chance {
  /**
   * From 0 to 1.
   */
  value: number;
  /**
   * The features that moved the log-odds most, such as `named +2.60`.
   */
  reasons: string[];
}
export interface Omitted {
  id: string;
  reason: Omission;
  /**
   * Its path or title.
   */
  label: string;
}
/**
 * One page. Pages join into the whole text.
 */
export interface Content {
  id: string;
  kind: Kind;
  repo: RepoName | null;
  path: RepoPath | null;
  startLine: number | null;
  endLine: number | null;
  /**
   * The declaration, heading or title.
   */
  title: string | null;
  score: number | null;
  /**
   * Whether the file has changed since it was indexed.
   */
  stale: boolean;
  /**
   * The text from `startLine` on, cut short if it is long. In an exact search, the lines of `matches`.
   */
  excerpt: string;
  /**
   * Where the file or the record is on this machine.
   */
  file: string | null;
  /**
   * The type of a knowledge record.
   */
  type: KnowledgeType | null;
  /**
   * What a reader must know before trusting a record.
   */
  caveat: string | null;
  /**
   * The files that are copies of this one, and so have no hit of their own.
   */
  copies?: RepoPath[];
  /**
   * In an exact search, the lines of this declaration that match.
   */
  matches?: MatchingLine[];
  content: string;
  /**
   * The offset of the next page, in bytes; null on the last.
   */
  nextOffset: number | null;
  /**
   * The ids of other files or declarations that have the name that was asked for.
   */
  others?: string[];
}
export interface Rules {
  /**
   * The project's first, then the repository's.
   */
  rules: Rule[];
  otherRepos: OtherRepo[];
  otherPaths: OtherPaths[];
  /**
   * What was not looked at, such as a knowledge file that cannot be read.
   */
  warnings: string[];
}
export interface Rule {
  id: string;
  title: string;
  repo: RepoName | null;
  tags: string[];
  /**
   * The globs to which it is scoped, if any.
   */
  paths: string[];
  body: string;
  caveat: string | null;
}
/**
 * A repository with rules of its own.
 */
export interface OtherRepo {
  repo: RepoName;
  rules: number;
}
/**
 * Globs with rules of their own, which do not cover what was asked about.
 */
export interface OtherPaths {
  paths: string[];
  rules: number;
}
export interface Map {
  text: string;
  bytes: number;
  estimatedTokens: number;
  /**
   * `sessionTokens`.
   */
  budget: number;
  /**
   * Whether the names and mandatory purposes alone are more than the budget.
   */
  overBudget: boolean;
}
export interface KnowledgeRecord {
  id: string;
  type: KnowledgeType;
  title: string;
  status: KnowledgeStatus;
  /**
   * Follows from `repo`, and is brought into line with it when the record is saved.
   */
  scope: KnowledgeScope;
  repo: RepoName | null;
  tags: string[];
  /**
   * Globs from a repository's root. A rule that has any applies only to the files that match.
   */
  paths: string[];
  body: string;
  file: string;
  anchors: Anchor[];
  origin: KnowledgeOrigin | null;
  /**
   * An agent proposed it or Pulse suggested it, and it stays on this machine until someone confirms it.
   */
  proposed: boolean;
}
/**
 * A file, or a symbol in one. Written as `REPO:PATH` or `REPO:PATH#SYMBOL`.
 */
export interface Anchor {
  repo: RepoName;
  /**
   * Where the file is now, once a check has followed it.
   */
  path: RepoPath;
  symbol: string | null;
  /**
   * Worked out from the checkout, and never written into the record.
   */
  state: AnchorState;
  /**
   * The path in the record, if the file has been renamed since.
   */
  renamedFrom: RepoPath | null;
  /**
   * A hash of the code when it was anchored, which ignores its layout.
   */
  fingerprint: string | null;
  /**
   * A hash of its text, which can be compared without a parser.
   */
  excerpt: string | null;
  /**
   * A hash of the record's title and body at that time.
   */
  recordHash: string | null;
}
/**
 * Where a record's text came from, when it was not typed in.
 */
export interface KnowledgeOrigin {
  /**
   * The agent that proposed it.
   */
  agent?: string | null;
  /**
   * The repository of the imported file.
   */
  repo?: RepoName | null;
  /**
   * The imported file: its path in `repo`, or else only its name.
   */
  path?: RepoPath | null;
  /**
   * What a suggested record was drafted from, such as `commit 1a2b3c4d5e`.
   */
  evidence?: string | null;
  /**
   * A hash of the text that it was imported or drafted from.
   */
  hash?: string | null;
  at?: string | null;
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
export interface Compaction {
  strategy: Strategy;
  tokensBefore: number;
  tokensAfter: number;
}
export interface Outcome {
  sessionId: string;
  /**
   * The final answer; empty unless the run is `done`.
   */
  text: string;
  stop: Stop;
  /**
   * Why the run stopped short.
   */
  reason: string | null;
  /**
   * Model calls, those of sub-agents and summaries included.
   */
  steps: number;
  usage: Usage;
}
/**
 * Ask the user one question, when the task cannot go on well without the answer.
 */
export interface Question {
  question: string;
  /**
   * What the user needs to know to answer.
   */
  context: string | null;
  /**
   * Used if no answer comes.
   */
  defaultAnswer: string | null;
  /**
   * How long to wait, in milliseconds.
   */
  timeout: number | null;
}
