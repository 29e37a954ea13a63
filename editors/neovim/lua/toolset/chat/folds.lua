---A chat's folds. They are manual, since Neovim stops updating the other kinds while the user types.
local follow = require("toolset.chat.follow")
local timing = require("toolset.timing")

local M = {}

---@class toolset.Fold
---@field first integer
---@field last integer
---@field depth integer
---@field starts_closed boolean

---@param ranges lsp.FoldingRange[]
---@param folded lsp.FoldingRange[]
---@return toolset.Fold[] folds Each before those within it.
local function nest(ranges, folded)
  local closed, folds, around = {}, {}, {}
  for _, range in ipairs(folded) do
    closed[range.startLine] = true
  end
  for _, range in ipairs(ranges) do
    while #around > 0 and around[#around].endLine < range.startLine do
      table.remove(around)
    end
    table.insert(around, range)
    table.insert(folds, {
      first = range.startLine + 1,
      last = range.endLine + 1,
      depth = #around,
      starts_closed = closed[range.startLine] == true,
    })
  end
  return folds
end

---@param fold toolset.Fold
---@return boolean
local function is_in_place(fold)
  local function is_within(row)
    return vim.fn.foldlevel(row) >= fold.depth
  end
  return is_within(fold.first)
    and is_within(fold.last)
    and not is_within(fold.first - 1)
    and not is_within(fold.last + 1)
end

---Remakes the current window's folds. Those that it had stay as the user left them.
---@param folds toolset.Fold[]
local function rebuild(folds)
  local view, closed = vim.fn.winsaveview(), {}
  for index, fold in ipairs(folds) do
    local is_closed = vim.fn.foldclosed(fold.first) ~= -1
    closed[index] = is_closed or (fold.starts_closed and vim.fn.foldlevel(fold.first) < fold.depth)
    if is_closed then
      -- It would hide the state of the folds within.
      vim.cmd(fold.first .. "foldopen")
    end
  end
  vim.cmd("normal! zE")
  for index = #folds, 1, -1 do
    vim.cmd(("%d,%dfold"):format(folds[index].first, folds[index].last))
    if not closed[index] then
      vim.cmd(folds[index].first .. "foldopen")
    end
  end
  vim.fn.winrestview(view)
  follow.fill_window()
end

local function set_up_window()
  if vim.w.toolset_chat ~= vim.api.nvim_get_current_buf() or vim.wo.foldmethod ~= "manual" then
    vim.w.toolset_chat = vim.api.nvim_get_current_buf()
    if vim.wo.foldmethod ~= "manual" then
      vim.cmd("setlocal foldmethod=manual | normal! zE")
    end
    vim.cmd("setlocal foldenable foldtext= wrap linebreak smoothscroll")
  end
end

---@param buffer integer
---@param ranges lsp.FoldingRange[]
---@param folded lsp.FoldingRange[] Those that start closed.
function M.update(buffer, ranges, folded)
  -- `:normal` would disturb a selection, an operator or a completion menu.
  if not vim.list_contains({ "n", "i", "c", "t", "nt" }, vim.api.nvim_get_mode().mode) then
    return timing.after_mode_change(function()
      require("toolset.chat").refresh(buffer)
    end)
  end
  local folds = nest(ranges, folded)
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    vim.api.nvim_win_call(window, function()
      set_up_window()
      if not vim.iter(folds):all(is_in_place) then
        rebuild(folds)
      end
    end)
  end
end

---Toggles the fold under the cursor, or else the nearest above it, so that it also works from the draft.
function M.toggle()
  local row = vim.fn.line(".")
  while row > 0 and vim.fn.foldlevel(row) == 0 do
    row = row - 1
  end
  if row > 0 then
    vim.cmd(row .. (vim.fn.foldclosed(row) == -1 and "foldclose" or "foldopen"))
    follow.fill_window()
  end
end

return M
