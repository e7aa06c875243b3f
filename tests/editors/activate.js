// Activates the extension in the first folder named against stand-ins for VS Code and its language client,
// opens the files named after it, and prints their languages and the servers that were started.
"use strict";

const fs = require("fs");
const Module = require("module");
const [extension, ...files] = process.argv.slice(2);
const settings = require(`${extension}/package.json`).contributes.configuration.properties;
const servers = [];
let open;

const standIns = {
  vscode: {
    workspace: {
      textDocuments: [],
      getConfiguration: (section) => ({ get: (key) => settings[`${section}.${key}`].default }),
      onDidOpenTextDocument: (listener) => (open = listener),
      onDidSaveTextDocument() {},
      onDidCloseTextDocument() {},
      onDidChangeConfiguration() {},
    },
    languages: { setTextDocumentLanguage: (document, languageId) => open(Object.assign(document, { languageId })) },
  },
  "vscode-languageclient/node": {
    LanguageClient: function (id, name, server) {
      this.start = async () => servers.push(server);
    },
  },
};
const load = Module.prototype.require;
Module.prototype.require = function (name) {
  return standIns[name] ?? load.call(this, name);
};

require(extension).activate({ subscriptions: [] });
const languages = files.map((fileName) => {
  const document = { fileName, uri: fileName, languageId: "plaintext", getText: () => fs.readFileSync(fileName, "utf8") };
  open(document);
  return document.languageId;
});
console.log(JSON.stringify({ languages, servers }));
