---Keeps a chat's windows and file in step with the server.
local files = require("toolset.files")
local folds = require("toolset.chat.folds")
local follow = require("toolset.chat.follow")
local keys = require("toolset.chat.keys")
local lenses = require("toolset.lenses")
local server = require("toolset.server")

local M = {}

---The answer to `toolset/chat`.
---@class toolset.Chat
---@field version integer
---@field busy boolean
---@field waiting toolset.Waiting[]
---@field folded lsp.FoldingRange[]

---@class toolset.Waiting
---@field call integer
---@field method string
---@field range lsp.Range

---@param buffer integer
function M.refresh(buffer)
  local client = server.running()
  if not (client and client.attached_buffers[buffer]) then
    return
  end
  local uri, version = vim.uri_from_bufnr(buffer), vim.lsp.util.buf_versions[buffer]
  local answers = {}
  ---Both are asked at once, so that they describe the same text. A change since then brings its own refresh.
  ---@param method string
  ---@param params table
  local function ask(method, params)
    ---@diagnostic disable-next-line: param-type-mismatch
    client:request(method, params, function(_, result)
      answers[method] = result or false
      local chat, ranges = answers["toolset/chat"], answers["textDocument/foldingRange"]
      if not chat or ranges == nil or not vim.api.nvim_buf_is_loaded(buffer) then
        return
      end
      if keys.map(buffer) then
        lenses.refresh(buffer)
      end
      if version == vim.lsp.util.buf_versions[buffer] then
        folds.update(buffer, ranges or {}, chat.folded)
      end
    end, buffer)
  end
  ask("toolset/chat", { uri = uri })
  ask("textDocument/foldingRange", { textDocument = { uri = uri } })
end

---Saves a chat that has gone idle, without the hooks that would reformat a draft under the user's hands.
---@param params { uri: string, busy: boolean, deleted?: boolean }
function M.on_changed(_, params)
  local buffer = files.loaded(params.uri)
  if buffer and params.deleted then
    vim.api.nvim_buf_delete(buffer, { force = true })
  elseif buffer and not params.busy and vim.uv.fs_stat(vim.uri_to_fname(params.uri)) then
    vim.api.nvim_buf_call(buffer, function()
      vim.cmd("silent noautocmd lockmarks update")
    end)
  end
end

---Opens a chat where its user is needed: at the waiting call, or else under the last `## You`.
---@param failure lsp.ResponseError?
---@param params lsp.ShowDocumentParams
---@param context lsp.HandlerContext
---@return lsp.ShowDocumentResult
function M.on_show_document(failure, params, context)
  local result = vim.lsp.handlers["window/showDocument"](failure, params, context)
  local window, buffer = vim.api.nvim_get_current_win(), vim.api.nvim_get_current_buf()
  if buffer == files.loaded(params.uri) and files.kind(buffer) == "chat" then
    follow.resume(window)
    server.request("toolset/chat", { uri = params.uri }, function(chat)
      if chat and chat.waiting[1] and vim.api.nvim_get_current_buf() == buffer and vim.fn.mode() == "n" then
        follow.visit(0, chat.waiting[1])
      end
    end)
  end
  return result
end

return M
