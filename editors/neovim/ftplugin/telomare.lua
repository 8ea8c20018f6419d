vim.bo.commentstring = "-- %s"
vim.bo.comments = "s1:{-,mb:-,ex:-},:--"
-- Columns carry meaning, and the compiler counts a tab as up to eight of them.
vim.bo.expandtab = true
-- A long hint would otherwise wrap and push aligned lines apart. The memory bound comes first.
vim.opt_local.wrap = false
vim.bo.indentexpr = "v:lua.require'telomare'.indentation()"
vim.bo.indentkeys = "o,O,0,,0),0],0},0=in ,0=of ,0=then ,0=else "
vim.b.undo_ftplugin = "setlocal commentstring< comments< expandtab< wrap< indentexpr< indentkeys<"

-- The grammar is optional, since it has to be compiled.
if vim.treesitter.language.add("telomare") then
  vim.treesitter.start()
  vim.b.undo_ftplugin = vim.b.undo_ftplugin .. " | call v:lua.vim.treesitter.stop()"
end
