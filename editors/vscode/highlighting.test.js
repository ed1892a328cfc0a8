const assert = require("node:assert/strict");
const fs = require("node:fs");
const { test } = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

test("the editor's own tokenizer gives each part of a claim its scope", async () => {
  await oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const path = `${__dirname}/syntaxes/verify.tmLanguage.json`;
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async () => textmate.parseRawGrammar(fs.readFileSync(path, "utf8"), path),
  });
  const grammar = await registry.loadGrammar("source.verify");
  assert.ok(grammar);
  const line = "lemma rate: sum_j <u, v> <= ?c by smooth # by hand";
  const marked = grammar.tokenizeLine(line, null).tokens.filter((token) => token.scopes.length > 1);
  assert.deepEqual(
    marked.map((token) => [line.slice(token.startIndex, token.endIndex), token.scopes[1]]),
    [
      ["lemma", "keyword.control.verify"],
      ["rate", "entity.name.function.verify"],
      ["sum", "support.function.verify"],
      ["<=", "keyword.operator.comparison.verify"],
      ["?c", "variable.parameter.hole.verify"],
      ["by", "keyword.control.verify"],
      ["smooth", "support.class.verify"],
      ["# by hand", "comment.line.number-sign.verify"],
    ],
  );
});
