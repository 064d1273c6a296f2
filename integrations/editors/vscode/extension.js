// Tells Pulse which file is open. It needs `pulse` on the PATH, and no running watcher.

const { execFile } = require("node:child_process");
const vscode = require("vscode");

/** @param {{ document: { uri: { scheme: string, fsPath: string } } } | undefined} editor */
function reportFocus(editor) {
  if (editor?.document.uri.scheme === "file") {
    // Errors are ignored: Pulse rejects any file that is outside its projects.
    execFile("pulse", ["activity", "focus", editor.document.uri.fsPath], () => {});
  }
}

/** @param {{ subscriptions: unknown[] }} context */
exports.activate = (context) => {
  reportFocus(vscode.window.activeTextEditor);
  context.subscriptions.push(vscode.window.onDidChangeActiveTextEditor(reportFocus));
};
