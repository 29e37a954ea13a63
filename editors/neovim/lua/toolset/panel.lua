---A floating window of read-only lines, in the middle of the screen.
local M = {}

---@class toolset.Panel
---@field title string
---@field footer string
---@field lines string[]
---@field keys table<string, fun(row: integer)> Each is given the cursor's line number.
---@field on_close? fun()

local MAX_WIDTH = 110

---@param buffer integer
---@param lines string[]
function M.fill(buffer, lines)
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
  vim.bo[buffer].modifiable = false
end

---Opens and enters it. `q`, `<Esc>` and leaving close it.
---@param panel toolset.Panel
---@return integer buffer
---@return fun() close
function M.open(panel)
  local buffer = vim.api.nvim_create_buf(false, true)
  M.fill(buffer, panel.lines)
  vim.bo[buffer].bufhidden = "wipe"
  local widest =
    vim.iter(panel.lines):map(vim.fn.strdisplaywidth):fold(vim.fn.strdisplaywidth(panel.footer) + 2, math.max)
  local width = math.max(1, math.min(widest + 1, MAX_WIDTH, vim.o.columns - 4))
  vim.cmd.stopinsert()
  local window = vim.api.nvim_open_win(buffer, true, {
    relative = "editor",
    row = 0,
    col = 0,
    width = width,
    height = 1,
    style = "minimal",
    border = "rounded",
    title = (" %s "):format(panel.title),
    footer = (" %s "):format(panel.footer),
  })
  vim.cmd("setlocal wrap linebreak breakindent smoothscroll cursorline nofoldenable")
  local height = math.max(1, math.min(vim.api.nvim_win_text_height(window, {}).all, vim.o.lines - 4))
  vim.api.nvim_win_set_config(window, {
    relative = "editor",
    row = math.floor((vim.o.lines - height) / 2) - 2,
    col = math.floor((vim.o.columns - width) / 2) - 1,
    height = height,
  })

  local function close()
    if vim.api.nvim_win_is_valid(window) then
      vim.api.nvim_win_close(window, true)
    end
  end
  for key, action in pairs(vim.tbl_extend("keep", panel.keys, { q = close, ["<Esc>"] = close })) do
    vim.keymap.set("n", key, function()
      action(vim.fn.line("."))
    end, { buffer = buffer, nowait = true })
  end
  vim.api.nvim_create_autocmd("WinLeave", { buffer = buffer, callback = vim.schedule_wrap(close) })
  if panel.on_close then
    vim.api.nvim_create_autocmd("BufWipeout", { buffer = buffer, callback = panel.on_close })
  end
  return buffer, close
end

return M
