if vim.g.loaded_toolset then
  return
end
vim.g.loaded_toolset = true

if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("toolset needs Neovim 0.11 or later.", vim.log.levels.ERROR)
  return
end

vim.filetype.add({
  extension = { toolset = "toolset" },
  filename = { [".sgpt.json"] = "jsonnet", [".sgpt.json.local"] = "jsonnet" },
})

vim.api.nvim_create_user_command("Toolset", function(invocation)
  require("toolset.command").run(invocation)
end, {
  nargs = "*",
  range = true,
  desc = "Tool sets, calls and chats",
  complete = function(lead, line, column)
    return require("toolset.command").complete(lead, line:sub(1, column))
  end,
})

for _, name in ipairs({ "chat", "send", "stop", "retry", "approve", "allow", "reject", "tools", "fold" }) do
  local plug, command = ("<Plug>(toolset-%s)"):format(name), ("<Cmd>Toolset %s<CR>"):format(name)
  vim.keymap.set({ "n", "i" }, plug, command, { desc = ":Toolset " .. name })
end
vim.keymap.set("x", "<Plug>(toolset-chat)", ":Toolset chat<CR>", { silent = true, desc = "Ask about the selection" })

-- Not `on_attach`, which would replace the user's own, or be replaced by it.
vim.api.nvim_create_autocmd("LspAttach", {
  group = vim.api.nvim_create_augroup("toolset", {}),
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == "toolset" then
      require("toolset.attach")(client, event.buf)
    end
  end,
})

vim.lsp.enable("toolset")
