local expect = require("support.expect")

local tests = {}

local TOOLSET, ROLE = ".sgpt/jira.toolset", ".sgpt/planner.role.md"
local CODES = [[luaeval('vim.tbl_map(function(found) return found.code end, vim.diagnostic.get(0))')]]

local function syntax_at(world, pattern)
  return world:eval(("synIDattr(synIDtrans(call('synID', searchpos('%s', 'cnw') + [1])), 'name')"):format(pattern))
end

tests["a misspelt method is diagnosed as it is typed, and fixed"] = function(world)
  world:open(TOOLSET)
  world:keys("/CloseSprint<CR>fix")
  world:becomes(CODES, { "unknown-method" })
  world:will_pick("CloseSprint")
  world:keys("gra")
  world:holds('"CloseSprint"')
  world:becomes(CODES, {})
end

tests["hints and lenses are on, and a lens runs"] = function(world)
  world:open(TOOLSET)
  world:sees('"GetIssue", runs unasked')
  world:sees("| Chat | Show what the model sees")
  world:will_pick("Show what the model sees")
  world:keys("2G:lua vim.lsp.codelens.run()<CR>")
  world:becomes("expand('%:t')", "jira.tools.md")
  world:holds("JiraGateway_Discover")
end

tests["the engine's lens follows its state, also after an edit"] = function(world)
  world:open(TOOLSET)
  world:sees("onikisu-staging: connected")
  world:keys("ggO<Esc>")
  world.demo:kill("sigterm")
  world.demo:wait()
  world:keys(":Toolset refresh<CR>")
  world:stops_seeing("onikisu-staging: connected")
  world:becomes(CODES, { "engine-unreachable" })
end

tests["completion opens unasked, and does not double the prefix"] = function(world)
  world:open(ROLE)
  world:keys('O@tool("@onikisu//:')
  world:becomes("map(complete_info().items, 'v:val.abbr')", { "@onikisu//:jira" })
  expect.same(world:eval("getline('.')"), '@tool("@onikisu//:')
  world:keys("<C-n><C-y>")
  world:becomes("getline('.')", '@tool("@onikisu//:jira")')
end

tests["completion within quotes keeps what follows"] = function(world)
  world:open(ROLE)
  world:keys("fjcw<C-x><C-o>")
  world:becomes("pumvisible()", 1)
  world:keys("<C-n><C-y><Esc>")
  world:becomes("getline(1)", '@tool("@onikisu//:jira")')
end

tests["hover and definition of a method"] = function(world)
  world:open(TOOLSET)
  world:sees("unasked")
  world:keys("/CloseSprint<CR>K")
  world:sees("CloseSprintRequest")
  world:keys("<C-]>")
  world:becomes("expand('%:e')", "proto")
  expect.has(world:eval("getline('.')"), "rpc CloseSprint")
end

tests["a selector leads to its file, and renaming it moves the file"] = function(world)
  world:open(ROLE)
  world:keys("fj<C-]>")
  world:becomes("expand('%:p')", world:path("onikisu/.sgpt/jira.toolset"))
  world:write(".sgpt/own.role.md", '@tool("//:jira")\n')
  world:keys(":edit .sgpt/own.role.md<CR>")
  world:await_server()
  world:keys("fj:lua vim.lsp.buf.rename('tickets')<CR>")
  world:holds('@tool("//:tickets")')
  expect.same(
    { vim.fn.filereadable(world:path(TOOLSET)), vim.fn.filereadable(world:path(".sgpt/tickets.toolset")) },
    { 0, 1 }
  )
end

tests["each kind of file has its type and highlighting, and all share one server"] = function(world)
  world:write("toolset.toml", "")
  world:write("../other/.sgpt.json", "{}\n")
  world:open(TOOLSET)
  expect.same(syntax_at(world, "onikisu-staging"), "String")
  for file, filetype in pairs({
    [ROLE] = "markdown",
    ["toolset.toml"] = "toml",
    ["../other/.sgpt.json"] = "jsonnet",
    ["../loose.toolset"] = "toolset",
  }) do
    world:keys(":edit " .. file .. "<CR>")
    world:becomes("&filetype .. expand('%:p')", filetype .. world:path(file))
    world:await_server()
  end
  world:keys(":edit .sgpt.json<CR>")
  world:await_server()
  expect.same({ syntax_at(world, "Written"), syntax_at(world, "imports") }, { "Comment", "Identifier" })
  expect.same(world:lua("return #vim.lsp.get_clients()"), 1)
  expect.same(world:lua("return #vim.lsp.get_clients()[1].workspace_folders"), 2)
end

tests["directives stand out from a role's prose"] = function(world)
  world:open(ROLE)
  world:sees("You plan the work")
  local name, argument, prose = unpack(world:eval("[screenattr(1, 4), screenattr(1, 14), screenattr(3, 4)]"))
  assert(name ~= prose and argument ~= prose and name ~= argument, "two of them look alike")
end

tests["the fix for a BOM and CRLF works on the buffer"] = function(world)
  local clean = world:read(TOOLSET)
  world:write(TOOLSET, "\239\187\191" .. clean:gsub("\n", "\r\n"))
  world:open(TOOLSET)
  world:becomes(CODES, { "syntax" })
  world:will_pick("BOM")
  world:keys("gra")
  world:becomes("[&bomb, &fileformat, &fileencoding, &modified]", { 0, "unix", "utf-8", 0 })
  expect.same(world:read(TOOLSET), clean)
  world:becomes(CODES, {})
end

tests["the trust question is shown whole, and only its answer grants"] = function(world)
  world:write(".sgpt.json", (world:read(".sgpt.json"):gsub("x%-api%-key", "x-another-header")))
  world:open(TOOLSET)
  world:becomes(CODES, { "untrusted" })
  world:keys(":Toolset trust<CR>")
  world:sees("Trust this repository?")
  world:sees("x-another-header")
  world:keys("<CR>1q")
  world:stops_seeing("Trust this repository?")
  world:keys(":Toolset trust<CR>")
  world:sees("[ Trust ]")
  world:keys("<Tab><CR>")
  world:sees("onikisu-staging: connected")
end

return tests
