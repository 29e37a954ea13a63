---A chat's buffer-local keys. A terminal can send each of them, which is not so for Ctrl+Enter.
local options = require("toolset.options")

local M = {}

---@class toolset.Key
---@field name string Of the subcommand, and so of the `<Plug>` map.
---@field command? string The server's name for it.
---@field n string In Normal mode.
---@field i? string In Insert mode.

---@type toolset.Key[]
local KEYS = {
  { name = "send", command = "toolset.chat.send", n = "<CR>", i = "<C-s>" },
  { name = "stop", command = "toolset.chat.stop", n = "<LocalLeader>s" },
  { name = "retry", command = "toolset.chat.retry", n = "<LocalLeader>R" },
  { name = "approve", command = "toolset.call.approve", n = "<LocalLeader>a" },
  { name = "allow", command = "toolset.call.allow", n = "<LocalLeader>A" },
  { name = "reject", command = "toolset.call.reject", n = "<LocalLeader>r" },
  { name = "tools", command = "toolset.chat.pickTools", n = "<LocalLeader>t" },
  { name = "fold", n = "<M-z>", i = "<M-z>" },
}

---@param buffer integer
---@param mode string
---@param key toolset.Key
---@return string? keys What runs it now, by default or by the user's own map.
local function mapped(buffer, mode, key)
  for _, map in ipairs(vim.list_extend(vim.api.nvim_buf_get_keymap(buffer, mode), vim.api.nvim_get_keymap(mode))) do
    if map.rhs == ("<Plug>(toolset-%s)"):format(key.name) then
      return (map.lhs:gsub(" ", "<Space>"))
    end
  end
end

---Maps the keys, but for what the user has mapped already.
---@param buffer integer
---@return boolean is_new
function M.map(buffer)
  if vim.b[buffer].toolset_has_keys or not options.is_on("keys") then
    return false
  end
  vim.b[buffer].toolset_has_keys = true
  for _, key in ipairs(KEYS) do
    for mode, keys in pairs({ n = key.n, i = key.i }) do
      if not mapped(buffer, mode, key) then
        vim.keymap.set(
          mode,
          keys,
          ("<Plug>(toolset-%s)"):format(key.name),
          { buffer = buffer, desc = "Chat: " .. key.name }
        )
      end
    end
  end
  return true
end

---@param buffer integer
---@param command string
---@return string? keys
function M.of_command(buffer, command)
  local key = vim.iter(KEYS):find(function(each)
    return each.command == command
  end)
  return key and mapped(buffer, "n", key)
end

return M
