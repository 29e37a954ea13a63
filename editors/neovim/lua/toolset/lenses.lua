---Shows lenses at the ends of their lines, each with its key.
---
---Neovim 0.11 never refreshes lenses by itself, and 0.12 does not while text keeps changing, as in a reply.
local keys = require("toolset.chat.keys")
local options = require("toolset.options")
local server = require("toolset.server")

local M = {}

local namespace = vim.api.nvim_create_namespace("toolset.lenses")

---@param buffer integer
function M.clear(buffer)
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
end

---@param buffer integer
---@param lenses lsp.CodeLens[]
local function draw(buffer, lenses)
  local rows = vim.defaulttable(function()
    return {}
  end)
  for _, lens in ipairs(lenses) do
    local chunks = rows[lens.range.start.line]
    table.insert(chunks, { #chunks == 0 and "" or " | ", "LspCodeLensSeparator" })
    table.insert(chunks, { lens.command.title, "LspCodeLens" })
  end
  for row, chunks in pairs(rows) do
    vim.api.nvim_buf_set_extmark(buffer, namespace, row, 0, { virt_text = chunks, hl_mode = "combine", strict = false })
  end
end

---@param buffer integer
function M.refresh(buffer)
  local client = server.running()
  if not (client and client.attached_buffers[buffer] and options.is_on("lenses")) then
    return
  end
  local params = { textDocument = { uri = vim.uri_from_bufnr(buffer) } }
  client:request("textDocument/codeLens", params, function(_, lenses, context)
    if not vim.api.nvim_buf_is_loaded(buffer) or context.version ~= vim.lsp.util.buf_versions[buffer] then
      return
    end
    lenses = lenses or {}
    for _, lens in ipairs(lenses) do
      local key = keys.of_command(buffer, lens.command.command)
      lens.command.title = key and ("%s %s"):format(key, lens.command.title) or lens.command.title
    end
    M.clear(buffer)
    if vim.fn.has("nvim-0.12") == 0 then
      -- It shows them in the same place, and `vim.lsp.codelens.run()` knows only those that it was handed.
      vim.lsp.codelens.on_codelens(nil, lenses, context) ---@diagnostic disable-line: deprecated
    elseif not vim.lsp.codelens.is_enabled({ bufnr = buffer }) then
      draw(buffer, lenses)
    end
  end, buffer)
end

function M.refresh_all()
  local client = server.running()
  for buffer in pairs(client and client.attached_buffers or {}) do
    M.refresh(buffer)
  end
end

return M
