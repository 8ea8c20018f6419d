---@type vim.lsp.Config
return {
  cmd = { "telomare-analyzer" },
  filetypes = { "telomare" },
  root_markers = { ".git" },
  ---@param _ vim.lsp.Client
  ---@param buffer integer
  on_attach = function(_, buffer)
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
    -- Neovim refreshes only the buffers that have a window, but an edit to an import changes hidden ones too.
    vim.api.nvim_create_autocmd("BufWinEnter", {
      group = vim.api.nvim_create_augroup("telomare.hints." .. buffer, {}),
      buffer = buffer,
      callback = function()
        if vim.lsp.inlay_hint.is_enabled({ bufnr = buffer }) then
          vim.lsp.inlay_hint.enable(false, { bufnr = buffer })
          vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
        end
      end,
    })
  end,
}
