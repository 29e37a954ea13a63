vim.treesitter.language.register("json", "toolset")

-- The layout of `toolset fmt`, and no comments, as in any strict JSON.
vim.cmd("setlocal expandtab shiftwidth=2 softtabstop=2 comments= commentstring=")
vim.b.undo_ftplugin = "setlocal expandtab< shiftwidth< softtabstop< comments< commentstring<"
