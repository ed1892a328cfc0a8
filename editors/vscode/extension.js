const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/** @returns {Promise<void>} */
async function activate() {
  const command = vscode.workspace.getConfiguration("verify").get("path", "verify");
  const documentSelector = ["verify", "latex", "tex", "markdown"].map((language) => ({ scheme: "file", language }));
  client = new LanguageClient("verify", "verify", { command, args: ["lsp"] }, { documentSelector });
  await client.start();
}

/** @returns {Promise<void>} */
async function deactivate() {
  await client?.stop();
}

module.exports = { activate, deactivate };
