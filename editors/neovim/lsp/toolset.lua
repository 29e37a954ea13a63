local binary = require("toolset.binary")
local files = require("toolset.files")

---Loads `module` when it is first needed, since Neovim reads this file for buffers of every type.
---@param module string
---@param name string
---@return function
local function lazily(module, name)
  return function(...)
    return require(module)[name](...)
  end
end

---@type vim.lsp.Config
return {
  cmd = function(dispatchers, config)
    return vim.lsp.rpc.start({ binary.find() or "toolset", "lsp" }, dispatchers, { env = config and config.cmd_env })
  end,
  filetypes = { "toolset", "markdown", "jsonnet", "toml" },
  root_dir = function(buffer, start)
    if files.kind(buffer) and binary.is_ready() then
      start(files.root(buffer))
    end
  end,
  -- Chats lie outside every repository, and belong to the server that opened them.
  reuse_client = function(client)
    return client.name == "toolset" and not client:is_stopped()
  end,
  init_options = { extensions = true },
  -- The server waits to see each piece of a reply before it sends the next. With no pause at all, `:global` floods it.
  flags = { debounce_text_changes = 10 },
  handlers = {
    ["toolset/changed"] = lazily("toolset.lenses", "refresh_all"),
    ["toolset/chatChanged"] = lazily("toolset.chat", "on_changed"),
    ["window/showDocument"] = lazily("toolset.chat", "on_show_document"),
    ["window/showMessageRequest"] = lazily("toolset.question", "on_request"),
    ["workspace/applyEdit"] = lazily("toolset.edits", "on_request"),
  },
  -- So code actions and lenses behave as the keys do.
  commands = {
    ["toolset.file.resave"] = lazily("toolset.files", "resave"),
    ["toolset.chat.pickTools"] = lazily("toolset.picker", "open"),
    ["toolset.chat.send"] = lazily("toolset.chat.controls", "proceed"),
    ["toolset.chat.retry"] = lazily("toolset.chat.controls", "proceed"),
    ["toolset.call.approve"] = lazily("toolset.chat.controls", "decide"),
    ["toolset.call.allow"] = lazily("toolset.chat.controls", "decide"),
    ["toolset.call.reject"] = lazily("toolset.chat.controls", "decide"),
  },
}
