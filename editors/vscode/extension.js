const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/** @returns {Promise<void>} */
async function start() {
  const command = vscode.workspace.getConfiguration("verify").get("path", "verify");
  const documentSelector = ["verify", "latex", "tex", "markdown"].map((language) => ({ scheme: "file", language }));
  const starting = new LanguageClient("verify", "verify", { command, args: ["lsp"] }, { documentSelector });
  try {
    await starting.start();
    client = starting;
  } catch {
    void vscode.window.showErrorMessage(`Could not run "${command} lsp". Set verify.path to the program's full path.`);
  }
}

/** @returns {Promise<void>} */
async function stop() {
  const running = client;
  client = undefined;
  await running?.dispose();
}

/** @param {vscode.ExtensionContext} context */
function activate(context) {
  // Restarts wait for each other, so that quick changes of the setting leave one server.
  let started = start();
  context.subscriptions.push(
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("verify.path")) {
        started = started.then(stop).then(start, start);
      }
    }),
  );
}

module.exports = { activate, deactivate: stop };
