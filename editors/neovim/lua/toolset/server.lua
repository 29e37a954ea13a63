---The one language server that serves every buffer.
local binary = require("toolset.binary")
local files = require("toolset.files")

local M = {}

---A command's argument. `docs/protocol.md` says which command takes what.
---@class toolset.Argument
---@field uri string
---@field call? integer
---@field reason? string
---@field method? string
---@field quote? string
---@field tool? string
---@field tools? string[]

---An entry of `toolset/list`.
---@class toolset.Listed
---@field selector string
---@field uri string
---@field isBroken boolean
---@field isPicked boolean
---@field engine? { name: string, detail: string }
---@field methods { service: string, name: string }[]

local PATIENCE_MS = 10000

---@param message string
function M.complain(message)
  vim.notify("toolset: " .. message, vim.log.levels.ERROR)
end

---@return vim.lsp.Client?
function M.running()
  return vim.iter(vim.lsp.get_clients({ name = "toolset" })):find(function(client)
    return not client:is_stopped()
  end)
end

---@param buffer integer
---@return vim.lsp.Client?
local function start(buffer)
  if not binary.find() then
    return M.complain(binary.complaint())
  end
  local config = vim.tbl_extend("force", vim.deepcopy(vim.lsp.config.toolset), { name = "toolset" })
  config.root_dir = files.root(buffer)
  local id =
    vim.lsp.start(config, { bufnr = buffer, attach = files.kind(buffer) ~= nil, reuse_client = config.reuse_client })
  local client = id and vim.lsp.get_client_by_id(id)
  vim.wait(PATIENCE_MS, function()
    return not client or client.initialized or client:is_stopped()
  end, 5)
  return M.running() or M.complain("The server did not start. See :Toolset log")
end

---Starts the server if need be, since a command can come from any file.
---@return vim.lsp.Client?
function M.client()
  return M.running() or start(vim.api.nvim_get_current_buf())
end

---Shows the user an error; `on_result` hears only of success.
---@param method string
---@param params table
---@param on_result? fun(result: any)
function M.request(method, params, on_result)
  local client = M.client()
  if not client then
    return
  end
  ---@diagnostic disable-next-line: param-type-mismatch
  client:request(method, params, function(failure, result)
    if failure then
      M.complain(failure.message)
    elseif on_result then
      on_result(result)
    end
  end)
end

---@param command string
---@param argument toolset.Argument
---@param on_result? fun(result: any)
function M.execute(command, argument, on_result)
  M.request("workspace/executeCommand", { command = command, arguments = { argument } }, on_result)
end

---The tool sets of a workspace, for the user to pick from.
---@param uri string
---@param on_sets fun(sets: toolset.Listed[]) Not called if there are none.
function M.list(uri, on_sets)
  M.request("toolset/list", { uri = uri }, function(sets)
    if #sets == 0 then
      return M.complain("This workspace has no tool sets. `toolset init NAME URL` writes one.")
    end
    on_sets(sets)
  end)
end

---The tool sets of the current buffer's workspace, for completion, which cannot be called back.
---@return toolset.Listed[]
function M.list_now()
  local client = binary.find() and M.client()
  ---@diagnostic disable-next-line: param-type-mismatch
  local response = client and client:request_sync("toolset/list", { uri = files.uri(0) }, PATIENCE_MS, 0)
  return response and response.result or {}
end

function M.restart()
  local old = M.running()
  if old then
    old:stop()
    -- A chat is held by one server at a time.
    local has_left = vim.wait(PATIENCE_MS, function()
      return not vim.lsp.get_client_by_id(old.id)
    end, 5)
    if not has_left then
      old:stop(true)
    end
  end
  for buffer in vim.iter(vim.api.nvim_list_bufs()):filter(vim.api.nvim_buf_is_loaded):filter(files.kind) do
    if not start(buffer) then
      return
    end
  end
end

return M
