---Shows lenses, each with its key, at the end of their line or else under it.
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
---@return integer columns Of text, in the narrowest window that shows it.
local function width_of(buffer)
  return vim.iter(vim.fn.win_findbuf(buffer)):fold(vim.o.columns, function(width, window)
    local info = vim.fn.getwininfo(window)[1]
    return math.min(width, info.width - info.textoff)
  end)
end

---@param buffer integer
---@param lenses lsp.CodeLens[]
local function draw(buffer, lenses)
  local rows = {} ---@type table<integer, string[]>
  for _, lens in ipairs(lenses) do
    local row, key = lens.range.start.line, keys.of_command(buffer, lens.command.command)
    rows[row] = rows[row] or {}
    table.insert(rows[row], key and ("%s %s"):format(key, lens.command.title) or lens.command.title)
  end
  for row, titles in pairs(rows) do
    local line, text = vim.fn.getbufoneline(buffer, row + 1), table.concat(titles, " | ")
    -- Virtual text is cut off, not wrapped.
    local fits = vim.fn.strdisplaywidth(line .. " " .. text) <= width_of(buffer)
    local mark = fits and { virt_text = { { text, "LspCodeLens" } } }
      or { virt_lines = { { { line:match("^%s*") .. text, "LspCodeLens" } } } }
    vim.api.nvim_buf_set_extmark(buffer, namespace, row, 0, mark)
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
    M.clear(buffer)
    if vim.fn.has("nvim-0.12") == 0 then
      -- There `vim.lsp.codelens.run()` knows only the lenses that it was handed, and draws them again afterwards.
      vim.lsp.codelens.save(lenses, buffer, client.id) ---@diagnostic disable-line: deprecated
      vim.lsp.codelens.display({}, buffer, client.id) ---@diagnostic disable-line: deprecated
    elseif vim.lsp.codelens.is_enabled({ bufnr = buffer }) then
      return
    end
    draw(buffer, lenses or {})
  end, buffer)
end

function M.refresh_all()
  local client = server.running()
  for buffer in pairs(client and client.attached_buffers or {}) do
    M.refresh(buffer)
  end
end

return M
