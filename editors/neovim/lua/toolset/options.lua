---The user's choices, from `vim.g.toolset`.
local M = {}

---@alias toolset.Option "hints"|"lenses"|"completion"|"keys"

---@type toolset.Option[]
local NAMES = { "hints", "lenses", "completion", "keys" }

---@param name toolset.Option
---@return boolean
function M.is_on(name)
  return type(vim.g.toolset) ~= "table" or vim.g.toolset[name] ~= false
end

---@return string[]
function M.mistakes()
  if vim.g.toolset ~= nil and type(vim.g.toolset) ~= "table" then
    return { "vim.g.toolset must be a table." }
  end
  local mistakes = {}
  for name, value in vim.spairs(vim.g.toolset or {}) do
    if not vim.list_contains(NAMES, name) then
      table.insert(
        mistakes,
        ("vim.g.toolset.%s is not an option. There are: %s."):format(name, table.concat(NAMES, ", "))
      )
    elseif type(value) ~= "boolean" then
      table.insert(mistakes, ("vim.g.toolset.%s must be true or false."):format(name))
    end
  end
  return mistakes
end

return M
