---A reply grows above the draft. So a window follows it while its cursor is in the draft, and otherwise stays put.
local M = {}

---@type { place: integer[], next_call?: toolset.Waiting }?
local planned

---@param window integer
---@return integer[]
local function place_of(window)
  local buffer = vim.api.nvim_win_get_buf(window)
  return { window, buffer, vim.lsp.util.buf_versions[buffer], unpack(vim.api.nvim_win_get_cursor(window)) }
end

---@return integer row Of the current buffer's last `## You`, or 0.
local function draft_row()
  for row = vim.fn.line("$"), 1, -1 do
    if vim.fn.getline(row):find("^## You%s*$") then
      return row
    end
  end
  return 0
end

---Moves the cursor to the end of the draft, unless it is in the draft already.
---@param window integer
function M.resume(window)
  vim.api.nvim_win_call(window, function()
    if vim.fn.line(".") <= draft_row() then
      vim.fn.cursor(vim.fn.line("$"), vim.v.maxcol)
    end
  end)
end

---Moves the cursor to a waiting call's heading.
---@param window integer
---@param waiting toolset.Waiting
function M.visit(window, waiting)
  vim.api.nvim_win_call(window, function()
    vim.fn.cursor(waiting.range.start.line + 1, 1)
  end)
end

---Has the next edit take the cursor to `next_call`, or else to the draft, unless the user has done anything by then.
---It does not move at once, since a request that the server refuses has to be mended where it is.
---@param next_call? toolset.Waiting
function M.plan(next_call)
  planned = { place = place_of(vim.api.nvim_get_current_win()), next_call = next_call }
end

---If the current window is following, scrolls it so that no rows are wasted below the draft.
function M.fill_window()
  if vim.fn.line(".") < draft_row() then
    return
  end
  local top, room = vim.fn.line("$") + 1, vim.fn.winheight(0)
  while top > 1 and room > 0 do
    local fold = vim.fn.foldclosed(top - 1)
    top = fold == -1 and top - 1 or fold
    room = room - vim.api.nvim_win_text_height(0, { start_row = top - 1, end_row = top - 1 }).all
  end
  if top < vim.fn.line("w0") then
    vim.fn.winrestview({ topline = top, skipcol = 0 })
  end
  -- Asking makes Neovim scroll to the cursor now, which it would not do for a window that the user is not in.
  vim.fn.winline()
end

---Runs `change`, and keeps the windows that were following at the draft.
---@param buffer integer
---@param change fun()
function M.across(buffer, change)
  local following = vim.tbl_filter(function(window)
    if planned and vim.deep_equal(planned.place, place_of(window)) then
      if not planned.next_call then
        return true
      end
      M.visit(window, planned.next_call)
    end
    return vim.api.nvim_win_call(window, function()
      return vim.fn.line(".") >= draft_row()
    end)
  end, vim.fn.win_findbuf(buffer))
  change()
  for _, window in ipairs(following) do
    M.resume(window)
    vim.api.nvim_win_call(window, M.fill_window)
  end
end

return M
