---The server's questions. A picker's prompt shows one line, and what the user agrees to must be readable in full.
local panel = require("toolset.panel")
local timing = require("toolset.timing")

local M = {}

---What any picker's prompt has room for.
local PROMPT_WIDTH = 50

local namespace = vim.api.nvim_create_namespace("toolset.question")

---The cursor starts on the text, so that a key meant for something else answers nothing.
---@param message string
---@param answers lsp.MessageActionItem[]
---@param on_answer fun(answer?: lsp.MessageActionItem)
local function ask_in_panel(message, answers, on_answer)
  local lines = vim.split(vim.trim(message) .. "\n", "\n")
  local offset = #lines
  local picked, buffer, close
  for _, answer in ipairs(answers) do
    table.insert(lines, ("[ %s ]"):format(answer.title))
  end
  buffer, close = panel.open({
    title = "toolset",
    footer = "Tab: next answer · Enter: choose it · q: cancel",
    lines = lines,
    keys = {
      ["<Tab>"] = function(row)
        vim.fn.cursor(row > offset and row < #lines and row + 1 or offset + 1, 3)
      end,
      ["<CR>"] = function(row)
        picked = answers[row - offset]
        if picked then
          close()
        end
      end,
    },
    on_close = function()
      on_answer(picked)
    end,
  })
  vim.api.nvim_buf_set_extmark(buffer, namespace, offset, 0, { end_row = #lines, hl_group = "Question" })
end

---@param params lsp.ShowMessageRequestParams
---@return lsp.MessageActionItem|vim.NIL
function M.on_request(_, params)
  local message, answers = params.message, params.actions or {}
  return timing.await(function(done)
    if message:find("\n") or vim.fn.strdisplaywidth(message) > PROMPT_WIDTH then
      return ask_in_panel(message, answers, done)
    end
    vim.ui.select(answers, {
      prompt = message,
      format_item = function(answer)
        return answer.title
      end,
    }, done)
  end) or vim.NIL
end

return M
