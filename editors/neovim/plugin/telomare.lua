vim.filetype.add({ extension = { tel = "telomare" } })
vim.lsp.enable("telomare")
