---@type vim.lsp.Config
return {
  cmd = { "telomare-analyzer" },
  filetypes = { "telomare" },
  root_markers = { ".git" },
  ---@param _ vim.lsp.Client
  ---@param buffer integer
  on_attach = function(_, buffer)
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  end,
}
