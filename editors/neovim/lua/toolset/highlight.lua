---Highlights directives and the states of calls, on top of Markdown's own syntax or tree-sitter highlighting.
local files = require("toolset.files")

local M = {}

local namespace = vim.api.nvim_create_namespace("toolset.highlight")

local LINKS = {
  ToolsetDirective = "Keyword",
  ToolsetArgument = "String",
  ToolsetWaiting = "DiagnosticWarn",
  ToolsetFailed = "DiagnosticError",
}

---Each pattern captures where its highlight starts and ends.
---@type [string, string][]
local RULES = {
  { "^()@%l+()%(", "ToolsetDirective" },
  { '^@%l+%(()".*"()%)', "ToolsetArgument" },
  { "^### .* · ()waiting for review()$", "ToolsetWaiting" },
  { "^### .* · ()failed in .*()$", "ToolsetFailed" },
  { "^### .* · ()outcome unknown()$", "ToolsetFailed" },
  { "^> ()%*%*Failed:%*%*()", "ToolsetFailed" },
}

---@param buffer integer
---@param row integer
local function highlight(_, _, buffer, row)
  local line = vim.api.nvim_buf_get_lines(buffer, row, row + 1, false)[1] or ""
  for _, rule in ipairs(RULES) do
    local from, to = line:match(rule[1])
    if from then
      local mark = { end_col = to - 1, hl_group = rule[2], spell = false, ephemeral = true }
      vim.api.nvim_buf_set_extmark(buffer, namespace, row, from - 1, mark)
    end
  end
end

function M.enable()
  for group, link in pairs(LINKS) do
    vim.api.nvim_set_hl(0, group, { link = link, default = true })
  end
  vim.api.nvim_set_decoration_provider(namespace, {
    on_win = function(_, _, buffer)
      local kind = files.kind(buffer)
      return kind == "role" or kind == "chat"
    end,
    on_line = highlight,
  })
end

return M
