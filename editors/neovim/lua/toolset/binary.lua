---Finds the `toolset` program.
local M = {}

local source = debug.getinfo(1, "S").source:sub(2)
local repository = vim.fs.normalize(vim.fs.abspath(source) .. "/../../../../..", { expand_env = false })

local ADVICE = ("Run `cargo build --release` in %s, or put `toolset` on PATH. Then :Toolset restart"):format(repository)

---@return string? path
function M.find()
  local command = vim.lsp.config.toolset.cmd
  local places = type(command) == "table" and { command[1] } or { "toolset", repository .. "/target/release/toolset" }
  return vim.iter(places):map(vim.fn.exepath):find(function(path)
    return path ~= ""
  end)
end

---@return string
function M.complaint()
  local command = vim.lsp.config.toolset.cmd
  if type(command) == "table" then
    return ("The `cmd` given to vim.lsp.config names %s, which cannot be run."):format(command[1])
  end
  return "The toolset program was not found. " .. ADVICE
end

---Complains once, however many files are opened.
---@return boolean
function M.is_ready()
  if M.find() then
    return true
  end
  vim.schedule(function()
    vim.notify_once(M.complaint(), vim.log.levels.WARN)
  end)
  return false
end

return M
