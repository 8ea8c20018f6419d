local M = {}

-- Tells Neovim to leave a line's indentation as it is.
local KEEP = -1
local PATIENCE_MS = 2000

---The indentation of the line that is being typed, from the server. Neovim's own on-type formatting does
---not wait for the answer, and knows nothing of `o` and `O`.
---@return integer
function M.indentation()
  -- Given 0 for the buffer, a request would not send the pending changes first.
  local buffer = vim.api.nvim_get_current_buf()
  local client = vim.lsp.get_clients({ bufnr = buffer, name = "telomare" })[1]
  local row = vim.v.lnum
  local line = vim.fn.getline(row)
  -- Columns carry meaning, so `=` must not move finished lines.
  if not client or (line:match("%S") and vim.fn.mode() ~= "i") then
    return KEEP
  end
  local before = line:sub(1, vim.fn.col(".") - 1)
  local answer = client:request_sync("textDocument/onTypeFormatting", {
    textDocument = { uri = vim.uri_from_bufnr(buffer) },
    position = { line = row - 1, character = #before },
    ch = before:match("%S") and before:sub(-1) or "\n",
    options = { tabSize = 8, insertSpaces = true },
  }, PATIENCE_MS, buffer)
  for _, edit in ipairs(answer and answer.result or {}) do
    if edit.range.start.line == row - 1 then
      return #edit.newText
    end
  end
  return KEEP
end

return M
