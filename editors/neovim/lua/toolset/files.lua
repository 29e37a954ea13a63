---Which files are the server's. Like the server, it goes by their names.
local M = {}

---@alias toolset.Kind "toolset"|"role"|"chat"|"configuration"|"settings"

---@type table<string, toolset.Kind>
local KINDS = {
  ["%.toolset$"] = "toolset",
  ["%.role%.md$"] = "role",
  ["%.chat%.md$"] = "chat",
  ["^%.sgpt%.json$"] = "configuration",
  ["^%.sgpt%.json%.local$"] = "configuration",
  ["^toolset%.toml$"] = "settings",
}

---@param buffer integer
---@return string? path
local function path_of(buffer)
  local name = vim.api.nvim_buf_get_name(buffer)
  return name ~= "" and vim.bo[buffer].buftype == "" and not name:find("^%a[%w+.-]+://") and name or nil
end

---@param buffer integer
---@return toolset.Kind?
function M.kind(buffer)
  local name = vim.fs.basename(path_of(buffer) or "")
  for pattern, kind in pairs(KINDS) do
    if name:find(pattern) then
      return kind
    end
  end
end

---@param buffer integer
---@return string? folder
function M.root(buffer)
  return vim.fs.root(path_of(buffer) or vim.fn.getcwd(), ".sgpt.json")
end

---What a command is about: the buffer's file, or else the working folder.
---@param buffer integer
---@return string
function M.uri(buffer)
  return vim.uri_from_fname(path_of(buffer) or vim.fn.getcwd())
end

---Unlike `vim.uri_to_bufnr`, it makes no buffer.
---@param uri string
---@return integer? buffer
function M.loaded(uri)
  local path = vim.uri_to_fname(uri)
  return vim.fn.bufloaded(path) == 1 and vim.fn.bufadd(path) or nil
end

---Saves the buffer as UTF-8 with LF and no BOM.
---@param command lsp.Command
function M.resave(command)
  local argument = command.arguments[1] --[[@as toolset.Argument]]
  vim.api.nvim_buf_call(assert(M.loaded(argument.uri)), function()
    local view = vim.fn.winsaveview()
    -- In a file of mixed line ends, the carriage returns are part of the text.
    vim.cmd([[silent keeppatterns keepjumps %substitute/\r$//e]])
    vim.cmd("setlocal nobomb fileformat=unix fileencoding=utf-8")
    vim.fn.winrestview(view)
    vim.cmd.write()
  end)
end

return M
