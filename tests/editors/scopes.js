// Prints, for each line of each file named, the innermost scope that VS Code's tokenizer gives each character.
"use strict";

const fs = require("fs");
const path = require("path");
const extension = path.join(__dirname, "../../editors/vscode");
const fromExtension = require("module").createRequire(path.join(extension, "package.json"));
const oniguruma = fromExtension("vscode-oniguruma");
const textmate = fromExtension("vscode-textmate");

async function loadGrammar() {
  const [{ scopeName, path: file }] = fromExtension("./package.json").contributes.grammars;
  await oniguruma.loadWASM(fs.readFileSync(fromExtension.resolve("vscode-oniguruma/release/onig.wasm")));
  const registry = new textmate.Registry({ onigLib: oniguruma, loadGrammar: async () => fromExtension(file) });
  return registry.loadGrammar(scopeName);
}

function scopes(grammar, text) {
  let state = textmate.INITIAL;
  return text.split("\n").map((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    return tokens.flatMap((token) => [...line.slice(token.startIndex, token.endIndex)].map(() => token.scopes.at(-1)));
  });
}

loadGrammar().then((grammar) => {
  console.log(JSON.stringify(process.argv.slice(2).map((file) => scopes(grammar, fs.readFileSync(file, "utf8")))));
});
