---Picks a chat's tool sets, several at once.
local panel = require("toolset.panel")
local server = require("toolset.server")

local M = {}

---@param set toolset.Listed
---@return string
function M.describe(set)
  local engine = type(set.engine) == "table" and ("%s: %s"):format(set.engine.name, set.engine.detail) or "no engine"
  return ((set.isBroken and "broken" or engine):gsub("%s+", " "))
end

---@param sets toolset.Listed[]
---@return string[]
local function lines_of(sets)
  local widest = vim.iter(sets):fold(0, function(width, set)
    return math.max(width, vim.fn.strdisplaywidth(set.selector))
  end)
  return vim.tbl_map(function(set)
    local gap = (" "):rep(widest - vim.fn.strdisplaywidth(set.selector) + 2)
    return (set.isPicked and "[x] " or "[ ] ") .. vim.fn.strtrans(set.selector) .. gap .. M.describe(set)
  end, sets)
end

---@param uri string
---@param sets toolset.Listed[]
local function show(uri, sets)
  local buffer, close
  local function toggle(row)
    sets[row].isPicked = not sets[row].isPicked
    panel.fill(buffer, lines_of(sets))
  end
  local function apply()
    close()
    local picked = vim.iter(sets):map(function(set)
      return set.isPicked and set.selector or nil
    end)
    server.execute("toolset.chat.pickTools", { uri = uri, tools = picked:totable() })
  end
  buffer, close = panel.open({
    title = "Tool sets of this chat",
    footer = "Space: toggle · Enter: apply · q: cancel",
    lines = lines_of(sets),
    keys = { ["<Space>"] = toggle, ["<Tab>"] = toggle, ["<CR>"] = apply },
  })
end

---@param command lsp.Command
function M.open(command)
  local uri = (command.arguments[1] --[[@as toolset.Argument]]).uri
  server.list(uri, function(sets)
    show(uri, sets)
  end)
end

return M
