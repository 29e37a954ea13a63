-- Plugin managers load the repository's root, and the plugin is in `editors/neovim`.
local root = vim.fs.dirname(vim.fs.dirname(vim.fs.abspath(debug.getinfo(1, "S").source:sub(2))))
local plugin = vim.fs.joinpath(root, "editors", "neovim")
vim.opt.runtimepath:append(plugin)
dofile(vim.fs.joinpath(plugin, "plugin", "toolset.lua"))
