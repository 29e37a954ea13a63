---Sending, and the verdicts on waiting calls.
local edits = require("toolset.edits")
local files = require("toolset.files")
local follow = require("toolset.chat.follow")
local server = require("toolset.server")

local M = {}

---Sets the chat going. What follows is one undo step, and the window keeps up with it.
---@param command lsp.Command
---@param next_call? toolset.Waiting Where the user is needed next.
local function set_going(command, next_call)
  local argument = command.arguments[1] --[[@as toolset.Argument]]
  local buffer = files.loaded(argument.uri)
  if buffer then
    edits.start_undo_step(buffer)
  end
  if buffer == vim.api.nvim_get_current_buf() then
    follow.plan(next_call)
  end
  server.execute(command.command, argument)
end

---@param command lsp.Command
function M.proceed(command)
  set_going(command)
end

---@param waiting toolset.Waiting[]
---@param call integer? The one that a lens or a code action names.
---@param row integer
---@return toolset.Waiting?
local function meant(waiting, call, row)
  return vim.iter(waiting):find(function(each)
    if call then
      return each.call == call
    end
    return #waiting == 1 or (each.range.start.line <= row and row <= each.range["end"].line)
  end)
end

---Approves, allows or rejects the call under the cursor, or the only one.
---@param command lsp.Command
function M.decide(command)
  local argument = command.arguments[1] --[[@as toolset.Argument]]
  local buffer, row = vim.api.nvim_get_current_buf(), vim.fn.line(".") - 1
  ---@param chat toolset.Chat?
  server.request("toolset/chat", { uri = argument.uri }, function(chat)
    local waiting = chat and chat.waiting or {}
    local call = meant(waiting, argument.call, row)
    if not call then
      if #waiting == 0 or argument.call then
        return server.complain(argument.call and "That call is no longer waiting." or "No call is waiting.")
      elseif buffer == vim.api.nvim_get_current_buf() then
        follow.visit(0, waiting[1])
      end
      return vim.notify(("%d calls are waiting. The cursor is now on the first."):format(#waiting))
    end
    argument.call = call.call
    local next_call = vim.iter(waiting):find(function(other)
      return other ~= call
    end)
    if command.command ~= "toolset.call.reject" or argument.reason then
      return set_going(command, next_call)
    end
    vim.ui.input({ prompt = ("Reject %s. Reason (optional): "):format(call.method) }, function(reason)
      if reason then
        argument.reason = reason
        set_going(command, next_call)
      end
    end)
  end)
end

return M
