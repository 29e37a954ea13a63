local expect = require("support.expect")
local scenes = require("support.scenes")

local tests = {}

tests["a whole chat: a streamed reply, a read, an approval and folds"] = function(world)
  world:open_chat()
  expect.same(world:eval("[&filetype, getline(line('.') - 1), &wrap]"), { "markdown", "## You", 1 })
  expect.same(world:lua("return #vim.lsp.get_clients()"), 1)

  local reply = scenes.ask_with_tools(world, "Close the sprint that has ended.")
  reply:think("The dates will\ntell which."):say("Let me ")
  world:sees("Let me")
  world:sees("\\s Stop")
  reply:say("look."):call("ListSprints", { board = "PAY" }):finish()
  world.model:reply():call("CloseSprint", scenes.CLOSE):finish()
  world:sees("waiting for review \\a Approve | \\r Reject")
  world:sees("> *Thought*")
  world:stops_seeing("tell which.")
  world:stops_seeing("Pay out in euros")
  expect.has(world:text(), "Pay out in euros")
  world:sees('"boards/PAY/sprints/41"')

  world:keys("\\a")
  reply = world.model:reply()
  expect.has(reply:last_message(), "CLOSED")
  reply:say("It is closed."):finish()
  world:sees("It is closed.")
  world:becomes("&modified", 0)
  expect.has(world:read(world:eval("expand('%:p')")), "CloseSprint · onikisu-staging · approved")

  world:keys(":call search('Thought')<CR><M-z>")
  world:sees("tell which.")
  world:keys("<M-z>")
  world:stops_seeing("tell which.")
end

tests["a fold stays as the user left it, and folds come in Insert mode too"] = function(world)
  world:open_chat({ init = "vim.o.foldmethod = 'indent'" })
  scenes.ask(world, "One"):think("First thought."):say("First answer."):finish()
  scenes.await_end(world, 1)
  world:stops_seeing("First thought.")
  world:keys("<M-z>")
  world:sees("First thought.")
  world:keys("ATwo<C-s>")
  world.model:reply():think("Second thought."):say("Second answer."):finish()
  scenes.await_end(world, 2)
  world:stops_seeing("Second thought.")
  world:sees("First thought.")
  world:keys("Three")
  world:becomes("[mode(), getline('.')]", { "i", "Three" })
end

tests["a rejection carries its reason, and can be called off"] = function(world)
  world:open_chat()
  scenes.ask_with_tools(world, "Close it."):call("CloseSprint", scenes.CLOSE):finish()
  world:sees("\\r Reject")
  world:keys("\\r")
  world:becomes("getcmdprompt()", "Reject CloseSprint. Reason (optional): ")
  world:keys("<Esc>")
  world:becomes("mode()", "n")
  world:keys("\\r")
  world:becomes("mode()", "c")
  world:keys("Not before Friday<CR>")
  expect.has(world.model:reply():last_message(), "Not before Friday")
  world:holds("onikisu-staging · rejected")
end

tests["of two waiting calls, the keys act on the one under the cursor"] = function(world)
  world:open_chat()
  scenes.ask_with_tools(world, "Go on."):call("CloseSprint", scenes.CLOSE):call("StartSprint", scenes.START):finish()
  world:sees("StartSprint · onikisu-staging · waiting for review \\a")
  world:keys("\\a")
  world:is_told("2 calls are waiting")
  expect.has(world:eval("getline('.')"), "CloseSprint · onikisu-staging · waiting")
  world:keys("/sprints.42<CR>:Toolset reject too soon<CR>")
  world:holds("StartSprint · onikisu-staging · rejected")
  expect.has(world:eval("getline('.')"), "CloseSprint · onikisu-staging · waiting")
  world:keys("\\a")
  world:holds("CloseSprint · onikisu-staging · approved")
  world:keys("\\a")
  world:is_told("No call is waiting")
end

tests["stop ends a reply"] = function(world)
  world:open_chat()
  scenes.ask(world, "Count."):say("One, two")
  world:sees("\\s Stop")
  world:keys("\\s")
  world:sees("<CR> Send")
  world:becomes("&modified", 0)
  expect.has(world:text(), "One, two")
end

tests["a call from the code action needs no model, and sends the edited request"] = function(world)
  world:open(".sgpt/jira.toolset")
  world:sees("unasked")
  world:will_pick("Call GetIssue")
  world:keys("/GetIssue<CR>gra")
  world:sees("\\a Approve")
  world:becomes([[getline('.') =~ 'waiting for review']], 1)
  world:keys('/""<CR>aPAY-2<Esc>\\a')
  world:sees("A retried webhook")
end

tests["the picker changes several tool sets at once"] = function(world)
  world:write(".sgpt/sprints.toolset", world:read(".sgpt/jira.toolset"))
  world:open_chat()
  world:keys("\\t")
  world:sees("[x] //jira")
  world:keys("/ ..jira<CR><Space>/sprints<CR><Space>/@onikisu<CR><Space><CR>")
  world:becomes(
    [[sort(filter(getline(1, '$'), 'v:val =~ "^@tool"'))]],
    { '@tool("//sprints")', '@tool("@onikisu//jira")' }
  )
end

tests["a selection in any file starts a chat that quotes it"] = function(world)
  world:write("main.go", "package main // café au lait\n")
  world:start("main.go")
  world:keys("/café<CR>v2e:Toolset chat @onikisu//:jira<CR>")
  world:holds("From `main.go`:\n\n```go\ncafé au\n```")
  world:sees("<CR> Send")
  expect.has(world:text(), '@tool("@onikisu//jira")')
end

tests["a chat goes on after a restart, can be found again, and stays deleted"] = function(world)
  world:open_chat()
  scenes.ask(world, "Remember me."):say("I will."):finish()
  scenes.await_end(world, 1)
  local path = world:eval("expand('%:p')")
  world:keys(":Toolset restart<CR>")
  world:becomes("luaeval('vim.lsp.get_clients({ bufnr = 0 })[1].id')", 2)
  scenes.ask(world, "Still there?"):say("Yes."):finish()
  scenes.await_end(world, 2)
  world:will_pick("Remember me.")
  world:keys(":bwipeout<CR>:Toolset open<CR>")
  world:sees("<CR> Send")
  expect.same(select(2, world:text():gsub("I will", "")), 1)
  world:will_pick("Delete")
  world:keys(":Toolset delete<CR>")
  world:becomes("expand('%:t')", "jira.toolset")
  expect.same(vim.fn.filereadable(path), 0)
end

tests["the user's own key replaces the default, in the lens too"] = function(world)
  world:open_chat({ init = "vim.keymap.set('n', 'gs', '<Plug>(toolset-send)')" })
  world:sees("gs Send")
  expect.same(world:eval("maparg('<CR>', 'n')"), "")
  world:keys("AHello<Esc>gs")
  expect.same(world.model:reply():last_message(), "Hello")
end

return tests
