local expect = require("support.expect")

local tests = {}

-- A checkout with nothing built, and no `toolset` on PATH.
local function fresh_checkout(world)
  local checkout = world.home .. "/checkout"
  vim.fn.mkdir(checkout .. "/editors", "p")
  vim.fn.system({ "cp", "-R", world.repository .. "/plugin", checkout })
  vim.fn.system({ "cp", "-R", world.repository .. "/editors/neovim", checkout .. "/editors" })
  vim.fn.delete(world.home .. "/bin/toolset")
  return checkout
end

local function health(world)
  world:lua("vim.cmd('silent checkhealth toolset')")
  return world:text()
end

tests["starting is silent, and other files get no server"] = function(world)
  world:write("notes.md", "# Notes\n")
  world:start("notes.md")
  world:keys(":edit Cargo.toml<CR>:edit a.jsonnet<CR>:edit .sgpt/jira.toolset<CR>")
  world:await_server()
  expect.same(world:lua("return vim.tbl_keys(vim.lsp.get_clients()[1].attached_buffers)"), { world:eval("bufnr()") })
  expect.lacks(world:messages(), "toolset:")
end

tests["the plugin's own folder works as its root"] = function(world)
  world:open(".sgpt/jira.toolset", { plugin = world.repository .. "/editors/neovim" })
  world:sees("onikisu-staging: connected")
end

tests["the repository works as a package, help included"] = function(world)
  vim.fn.mkdir(world.home .. "/pack/any/start", "p")
  vim.uv.fs_symlink(world.repository, world.home .. "/pack/any/start/toolset")
  world:open(".sgpt/jira.toolset", { plugin = world.home, init = "vim.opt.packpath:prepend(vim.env.HOME)" })
  world:sees("onikisu-staging: connected")
  world:keys(":help toolset-keys<CR>")
  world:sees("<Plug>(toolset-approve)")
end

tests[":Toolset alone offers its subcommands, and list opens a tool set"] = function(world)
  world:start("notes.txt")
  world:lua([[
    vim.ui.select = function(items, _, on_choice)
      on_choice(vim.iter(items):find(function(item)
        return item == "list" or item.selector == "@onikisu//jira"
      end))
    end
  ]])
  world:keys(":Toolset<CR>")
  world:becomes("expand('%:p')", world:path("onikisu/.sgpt/jira.toolset"))
end

tests["a missing binary is explained, and the plugin's own build is found"] = function(world)
  local checkout = fresh_checkout(world)
  world:start(".sgpt/jira.toolset", { plugin = checkout })
  world:is_told("Run `cargo build --release` in " .. checkout)
  expect.has(health(world), "The toolset program was not found")

  vim.fn.mkdir(checkout .. "/target/release", "p")
  vim.uv.fs_symlink(vim.env.TOOLSET_BIN, checkout .. "/target/release/toolset")
  world:keys(":tabclose<CR>:Toolset restart<CR>")
  world:sees("onikisu-staging: connected")
end

tests["vim.lsp.config chooses the binary, and keeps the user's on_attach"] = function(world)
  local init = "vim.lsp.config('toolset', { cmd = { %q, 'lsp' }, on_attach = function() vim.g.attached = 1 end })"
  world:open(".sgpt/jira.toolset", { plugin = fresh_checkout(world), init = init:format(vim.env.TOOLSET_BIN) })
  world:sees("onikisu-staging: connected")
  world:becomes("g:attached", 1)
end

tests["checkhealth names the binary, the tool sets and a bad option"] = function(world)
  world:open(".sgpt/jira.toolset", { init = "vim.g.toolset = { hint = false }" })
  local report = health(world)
  expect.has(report, " at " .. world.home .. "/bin/toolset")
  expect.has(report, "@onikisu//jira (onikisu-staging")
  expect.has(report, "vim.g.toolset.hint is not an option")
end

tests["help opens, has current tags, and covers each subcommand and map"] = function(world)
  world:open(".sgpt/jira.toolset")
  local names = world:eval("getcompletion('Toolset ', 'cmdline')")
  world:keys(":edit a.chat.md<CR>")
  vim.list_extend(names, world:eval("getcompletion('Toolset ', 'cmdline')"))
  world:keys(":help toolset<CR>")
  world:becomes("expand('%:t')", "toolset.txt")
  local help = world:text()
  for _, name in ipairs(names) do
    expect.has(help, "*:Toolset-" .. name .. "*")
  end
  for _, map in ipairs(world:lua("return vim.tbl_map(function(map) return map.lhs end, vim.api.nvim_get_keymap('n'))")) do
    expect.has(help, map:match("<Plug>%(toolset.*") or "")
  end
  world:write("doc/toolset.txt", help)
  vim.cmd.helptags(world:path("doc"))
  expect.same(world:read(world.repository .. "/editors/neovim/doc/tags"), world:read("doc/tags"))
end

tests[":Toolset completes what fits, and refuses the rest"] = function(world)
  world:open(".sgpt/jira.toolset")
  world:sees("unasked")
  expect.same(world:eval("getcompletion('Toolset s', 'cmdline')"), { "show" })
  expect.same(world:eval([[getcompletion('Toolset chat @', 'cmdline')]]), { "@onikisu//jira" })
  expect.soon(function()
    expect.same(world:eval("getcompletion('Toolset call List', 'cmdline')"), { "ListIssues", "ListSprints" })
  end)
  for command, complaint in pairs({
    sned = "There is no subcommand `sned`",
    send = "`send` works in a chat",
    ["show all"] = "`show` takes no argument",
    ["chat nope"] = "There is no such tool set",
  }) do
    world:keys(":Toolset " .. command .. "<CR>")
    world:is_told(complaint)
  end
end

tests["options turn things off"] = function(world)
  world:write(".sgpt/jira.toolset", (world:read(".sgpt/jira.toolset"):gsub("CloseSprint", "CloseSprnt")))
  world:open(".sgpt/jira.toolset", { init = "vim.g.toolset = { hints = false, lenses = false }" })
  world:becomes("luaeval('#vim.diagnostic.get(0)')", 1)
  expect.same(world:lua("return vim.lsp.inlay_hint.is_enabled({ bufnr = 0 })"), false)
  expect.lacks(world:screen(), "Show what the model sees")
end

return tests
