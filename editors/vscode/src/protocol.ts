// The server's additions to LSP, as `docs/protocol.md` describes them.

import { type FoldingRange, NotificationType, type Range, RequestType } from "vscode-languageclient/node";

export type EngineState =
  | "idle"
  | "dialling"
  | "ready"
  | "local"
  | "offline"
  | "untrusted"
  | "invalid"
  | "unreachable"
  | "unauthenticated"
  | "no-reflection";

export interface Engine {
  name: string;
  address: string;
  state: EngineState;
  detail: string;
}

export interface Method {
  service: string;
  name: string;
  detail: string;
}

export interface ToolSet {
  selector: string;
  uri: string;
  isBroken: boolean;
  isPicked: boolean;
  isEnabled: boolean;
  engine: Engine | null;
  methods: Method[];
}

export interface WaitingCall {
  call: number;
  method: string;
  range: Range;
}

export interface ChatState {
  version: number | null;
  busy: boolean;
  waiting: WaitingCall[];
  folded: FoldingRange[];
  draftLine: number;
}

export interface ChatChange {
  uri: string;
  deleted?: boolean;
}

/** The one object that each of the server's commands takes. */
export interface CommandArgument {
  uri?: string;
  call?: number;
  method?: string;
  quote?: string;
  reason?: string;
  tools?: string[];
}

export const listRequest = new RequestType<{ uri: string }, ToolSet[], void>("toolset/list");
export const chatRequest = new RequestType<{ uri: string }, ChatState | null, void>("toolset/chat");
export const changedNotification = new NotificationType<object>("toolset/changed");
export const chatChangedNotification = new NotificationType<ChatChange>("toolset/chatChanged");

export function isFailing(engine: Engine): boolean {
  return !["idle", "dialling", "ready", "local", "offline"].includes(engine.state);
}
