---Applies the edits that the server starts, above all a reply as it streams.
local files = require("toolset.files")
local follow = require("toolset.chat.follow")
local timing = require("toolset.timing")

local M = {}

---By buffer, its version after the server's last edit. If it has another by the next, the user typed in between.
---@type table<integer, integer>
local joinable = {}

---Makes the next edit start an undo step.
---@param buffer integer
function M.start_undo_step(buffer)
  joinable[buffer] = nil
end

---@param buffer integer
---@param change fun()
local function in_undo_step(buffer, change)
  local function close_step()
    vim.bo[buffer].undolevels = vim.bo[buffer].undolevels
  end
  vim.api.nvim_buf_call(buffer, function()
    close_step()
    if joinable[buffer] == vim.lsp.util.buf_versions[buffer] then
      vim.cmd.undojoin()
    end
    change()
    close_step()
  end)
  joinable[buffer] = vim.lsp.util.buf_versions[buffer]
end

---An operator, a selection, a search and a completion menu each remember where they began by line number.
---If lines moved meanwhile, `dw` would delete all the way from the old place.
---@return boolean
local function is_midway()
  local mode = vim.api.nvim_get_mode().mode
  return vim.fn.pumvisible() == 1 or not (mode == "n" or vim.startswith(mode, "i"))
end

---@param failure lsp.ResponseError?
---@param params lsp.ApplyWorkspaceEditParams
---@param context lsp.HandlerContext
---@return lsp.ApplyWorkspaceEditResult
function M.on_request(failure, params, context)
  local changes = params.edit.documentChanges or {}
  local change = changes[1]
  if #changes ~= 1 or not change.textDocument or not change.textDocument.uri:find("%.chat%.md$") then
    return vim.lsp.handlers["workspace/applyEdit"](failure, params, context)
  end
  local uri, version = change.textDocument.uri, change.textDocument.version
  while files.loaded(uri) == vim.api.nvim_get_current_buf() and is_midway() do
    timing.await(timing.after_mode_change)
  end
  local buffer, client = files.loaded(uri), vim.lsp.get_client_by_id(context.client_id)
  -- Neovim's own check lets version 0 pass, and reports the edits that it drops as applied.
  if not (buffer and client and version == vim.lsp.util.buf_versions[buffer]) then
    return { applied = false, failureReason = "The buffer has changed." }
  end
  local applied, reason = pcall(follow.across, buffer, function()
    in_undo_step(buffer, function()
      vim.lsp.util.apply_text_edits(change.edits, buffer, client.offset_encoding)
    end)
  end)
  return { applied = applied, failureReason = reason }
end

return M
