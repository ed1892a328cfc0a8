-- Neovim 0.11 or later. Paste this into init.lua, or load it with `dofile`.
vim.filetype.add({
  extension = { proof = 'verify' },
  pattern = { ['.*/proofs/.*%.txt'] = 'verify', ['.*%.verify%.txt'] = 'verify' },
})
vim.lsp.config('verify', { cmd = { 'verify', 'lsp' }, filetypes = { 'verify', 'tex', 'plaintex', 'markdown' } })
vim.lsp.enable('verify')
vim.lsp.inlay_hint.enable()
