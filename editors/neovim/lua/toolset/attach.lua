---Turns on, for one buffer, what Neovim leaves off.
local files = require("toolset.files")
local lenses = require("toolset.lenses")
local options = require("toolset.options")

---Each of these brings a menu of its own.
local COMPLETION_PLUGINS = { "blink.cmp", "cmp", "coq", "mini.completion" }

---@param client vim.lsp.Client
---@param buffer integer
local function enable_completion(client, buffer)
  for _, plugin in ipairs(COMPLETION_PLUGINS) do
    if package.loaded[plugin] then
      return
    end
  end
  -- By default a menu types its first item, which is no good in one that opens unasked.
  if not (vim.go.completeopt:find("noselect") or vim.go.completeopt:find("noinsert")) then
    vim.bo[buffer].completeopt = "menuone,noselect,popup,fuzzy"
  end
  vim.lsp.completion.enable(true, client.id, buffer, { autotrigger = true })
end

---The client is shared, so it has to be told of each further repository.
---@param client vim.lsp.Client
---@param buffer integer
local function add_workspace(client, buffer)
  local root = files.root(buffer)
  if
    not root or vim.iter(client.workspace_folders or {}):any(function(folder)
      return folder.name == root
    end)
  then
    return
  end
  local folder = { uri = vim.uri_from_fname(root), name = root }
  client.workspace_folders = vim.list_extend(client.workspace_folders or {}, { folder })
  client:notify("workspace/didChangeWorkspaceFolders", { event = { added = { folder }, removed = {} } })
end

---@param client vim.lsp.Client
---@param buffer integer
return function(client, buffer)
  local kind = files.kind(buffer)
  local group = vim.api.nvim_create_augroup("toolset.buffer." .. buffer, {})
  add_workspace(client, buffer)
  if options.is_on("completion") then
    enable_completion(client, buffer)
  end
  if options.is_on("hints") and kind == "toolset" then
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  end

  local function refresh()
    lenses.refresh(buffer)
    if kind == "chat" then
      require("toolset.chat").refresh(buffer)
    end
  end
  local refresh_soon = require("toolset.timing").throttled(refresh)
  -- `TextChanged` would miss a reply that streams into another window.
  vim.api.nvim_create_autocmd("LspNotify", {
    group = group,
    callback = function(event)
      if vim.tbl_get(event.data, "params", "textDocument", "uri") == vim.uri_from_bufnr(buffer) then
        refresh_soon()
      end
    end,
  })
  vim.api.nvim_create_autocmd("BufWinEnter", { group = group, buffer = buffer, callback = refresh_soon })
  vim.api.nvim_create_autocmd("WinResized", { group = group, callback = refresh_soon })
  vim.api.nvim_create_autocmd({ "LspDetach", "BufUnload" }, {
    group = group,
    buffer = buffer,
    callback = function(event)
      if event.event == "BufUnload" or event.data.client_id == client.id then
        lenses.clear(buffer)
        vim.api.nvim_del_augroup_by_id(group)
      end
    end,
  })
  refresh()
end
