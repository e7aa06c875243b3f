// Claims the .def files that are schemas, and starts the language server for the first one.
"use strict";

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");
const { looksLikeSchema } = require("./detect");

const claimed = new Set(); // each file once, so that the user can choose another language for it
let client;

function startServer() {
  const settings = vscode.workspace.getConfiguration("evq");
  const [command, ...args] = settings.get("command");
  const options = {
    documentSelector: ["file", "untitled"].map((scheme) => ({ language: "evq", scheme })),
    initializationOptions: { importFolders: settings.get("importFolders") },
  };
  client = new LanguageClient("evq", "evq", { command, args }, options);
  client.start().catch(() => {
    vscode.window.showErrorMessage(`Cannot run \`${[command, ...args].join(" ")}\`. Install evq, or set \`evq.command\`.`);
  });
}

async function stopServer() {
  const stopping = client;
  client = undefined;
  if (stopping?.isRunning()) await stopping.stop();
}

function consider(document) {
  const uri = document.uri.toString();
  if (document.languageId === "evq") {
    if (!client) startServer();
  } else if (document.languageId === "plaintext" && /\.def$/i.test(document.fileName) && !claimed.has(uri)) {
    if (!looksLikeSchema(document.getText())) return;
    claimed.add(uri);
    vscode.languages.setTextDocumentLanguage(document, "evq"); // which opens it again
  }
}

function activate(context) {
  const { workspace } = vscode;
  context.subscriptions.push(
    workspace.onDidOpenTextDocument(consider),
    workspace.onDidSaveTextDocument(consider),
    workspace.onDidCloseTextDocument((document) => {
      if (document.isClosed) claimed.delete(document.uri.toString()); // and not just given another language
    }),
    workspace.onDidChangeConfiguration(async (change) => {
      if (!change.affectsConfiguration("evq")) return;
      await stopServer();
      workspace.textDocuments.forEach(consider);
    }),
  );
  workspace.textDocuments.forEach(consider);
}

module.exports = { activate, deactivate: stopServer };
