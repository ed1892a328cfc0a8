-- Drives `verify lsp` from a real editor, with the set-up that the manual gives. From the project's root:
--   PATH=target/debug:$PATH nvim --headless --clean -l tests/editor/neovim.lua
dofile('editors/neovim/verify.lua')

local PATIENCE_MS = 30000
local folder = vim.fn.tempname() .. ' with space/proofs'
vim.fn.mkdir(folder, 'p')

---@param name string
---@param lines string[]
local function open(name, lines)
  vim.fn.writefile(lines, folder .. '/' .. name)
  vim.cmd.edit(vim.fn.fnameescape(folder .. '/' .. name))
  assert(vim.wait(PATIENCE_MS, function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end), 'no server attached')
end

--- Waits until the diagnostics are these, each as `line:code`.
---@param expected string[]
local function expect(expected)
  local found
  local arrived = vim.wait(PATIENCE_MS, function()
    found = vim.tbl_map(function(item) return (item.lnum + 1) .. ':' .. item.code end, vim.diagnostic.get(0))
    return vim.deep_equal(found, expected)
  end)
  assert(arrived, 'expected ' .. vim.inspect(expected) .. ', found ' .. vim.inspect(found))
end

---@param method string
---@param params table
---@return any
local function ask(method, params)
  params.textDocument = vim.lsp.util.make_text_document_params()
  local reply = assert(vim.lsp.get_clients({ bufnr = 0 })[1]:request_sync(method, params, PATIENCE_MS))
  assert(not reply.err, vim.inspect(reply.err))
  return reply.result
end

---@param line integer
---@param text string
local function retype(line, text) vim.api.nvim_buf_set_lines(0, line - 1, line, false, { text }) end

---@param list table[]
---@param field string
---@return string[]
local function column(list, field)
  return vim.tbl_map(function(item) return item[field] end, list)
end

open('descent.txt', {
  'real L, η',
  'function f: smooth(L)',
  'assume short: 0 < η ≤ 1/L',
  'vector x',
  'lemma descent: f(x - η ∇f(x)) ≤ f(x) - η ‖∇f(x)‖²',
  'lemma best: f(x - η ∇f(x)) ≤ f(x) - ?c ‖∇f(x)‖²',
})
expect({ '5:refuted' })
local mark = vim.diagnostic.get(0)[1]
assert(vim.fn.getline(5):sub(mark.col + 1, mark.end_col) == '≤', 'the mark is not on the relation')
assert(ask('textDocument/hover', { position = { line = 4, character = 30 } }).contents.value:find('counterexample'))

local declaration = ask('textDocument/definition', { position = { line = 4, character = 21 } }).range.start
assert(vim.deep_equal(declaration, { line = 0, character = 8 }), vim.inspect(declaration))
assert(vim.list_contains(column(ask('textDocument/documentSymbol', {}), 'name'), 'descent'))

retype(5, 'lemma descent: f(x - η ∇f(x)) ≤ f(x) - (η')
expect({ '5:error' })
local completions = ask('textDocument/completion', { position = { line = 4, character = 41 } })
assert(vim.list_contains(column(completions, 'label'), 'eta'))

retype(5, 'lemma descent: f(x - η ∇f(x)) ≤ f(x) - η/2 ‖∇f(x)‖² by short')
expect({})
assert(ask('textDocument/hover', { position = { line = 4, character = 30 } }).contents.value:find('proved'))

local last_line = { start = { line = 5, character = 0 }, ['end'] = { line = 6, character = 0 } }
assert(vim.wait(PATIENCE_MS, function() return #ask('textDocument/inlayHint', { range = last_line }) == 1 end))
local fill = ask('textDocument/codeAction', { range = last_line, context = { diagnostics = {} } })[1]
vim.lsp.util.apply_workspace_edit(fill.edit, 'utf-16')
assert(not vim.fn.getline(6):find('?', 1, true), 'the hole is still there')
assert(vim.wait(PATIENCE_MS, function()
  return ask('textDocument/hover', { position = { line = 5, character = 27 } }).contents.value:find('proved') ~= nil
end))

retype(5, 'lemma descent: f(x - η ∇f(x)) ≤ f(x) - 1/(2 L) ‖∇f(x)‖²')
expect({ '5:refuted' })
local slip = { start = { line = 4, character = 30 }, ['end'] = { line = 4, character = 31 } }
local repair = ask('textDocument/codeAction', { range = slip, context = { diagnostics = {} } })[1]
assert(repair.title:find('eta = 1/L', 1, true), repair.title)
vim.lsp.util.apply_workspace_edit(repair.edit, 'utf-16')
expect({})
local explained = ask('textDocument/hover', { position = { line = 4, character = 48 } })
assert(explained.contents.value:find('by the smoothness of f'))

open('notes.md', { '<!-- verify: real a, b -->', 'Recall that', '$$ (a + b)^2 \\le a^2 + b^2 $$' })
expect({ '3:refuted' })
retype(1, 'No declarations, so this file is not for verify.')
expect({})

print('neovim: 1 passed, 0 failed\n')
