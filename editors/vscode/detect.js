// Tells a schema from the .def files of linkers, compilers and other games. ftdetect/evq.vim has the same rule.
"use strict";

const COMMENTS_AND_ATTRIBUTES = /\/\/.*|#.*|\/\*[^]*?(?:\*\/|$)|@\w+(?:\s*\([^()]*\))?/g;

// Declarations that are not also C. In C a `;` or a name follows the `}` of a struct or an enum.
const DECLARATIONS = [
  /namespace\s+\w+\s*;/,
  /(?:include|import)\s*"[^"\n]*\.def"\s*;/,
  /phase\s+\w+\s*[,;]/,
  /alias\s+\w+\s*=\s*[\w.]+\s*;/,
  /(?:abstract\s+)?(?:event|query)\s+\w+\s*(?::\s*[\w.]+\s*)?\{/,
  /extern\s+(?:"C\+\+"\s*)?struct\s+\w+\s+from\b/,
  /(?:const\s|enum\s+\w+\s*:|struct\s+\w+\s*\{)\s*[iuf](?:8|16|32|64)\b/,
  /(?:enum|struct)\s[^{};]*\{[^{}]*\}[ \t]*$/,
];
const DECLARATION = new RegExp(`^[ \\t]*(?:${DECLARATIONS.map((each) => each.source).join("|")})`, "m");

function looksLikeSchema(text) {
  const start = text.split(/\r?\n/, 500).join("\n");
  return DECLARATION.test(start.replace(COMMENTS_AND_ATTRIBUTES, " "));
}

module.exports = { looksLikeSchema };
