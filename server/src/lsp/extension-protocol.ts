// What the VS Code extension and the server say to each other beyond LSP.

/** Sent in `initializationOptions`, beside any settings. */
export interface ClientOptions {
  /** False keeps the server from running programs and opening connections. */
  readonly isTrusted?: boolean;
  /** The client handles `OPEN_SIDES`, and reads the sides through `workspace/textDocumentContent`. */
  readonly sideBySide?: boolean;
}

/** A notification from the server. */
export const OPEN_SIDES = "driftlens/openSides";

export interface OpenSidesParams {
  readonly deployed: string;
  readonly predicted: string;
  readonly title: string;
}
