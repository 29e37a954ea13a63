local expect = require("support.expect")
local scenes = require("support.scenes")

local tests = {}

local function paragraphs(from, to)
  return table.concat(vim.tbl_map(function(number)
    return ("Paragraph %d.\n\n"):format(number)
  end, vim.fn.range(from, to)))
end

local function draft(world)
  return vim.trim(world:text():match(".*## You(.*)$"))
end

tests["a reply is one undo step"] = function(world)
  world:open_chat()
  scenes.ask(world, "One"):say("First."):finish()
  scenes.await_end(world, 1)
  local before = world:text() .. "Two"
  local reply = scenes.ask(world, "Two")
  for _, word in ipairs({ "Alpha", "Beta", "Gamma" }) do
    reply:say(word .. "\n")
    world:holds(word)
  end
  reply:finish()
  scenes.await_end(world, 2)
  local after = world:text()
  world:keys("u")
  expect.same(world:text(), before)
  world:keys("<C-r>")
  expect.same(world:text(), after)
end

tests["undo never takes the user's typing along with a reply"] = function(world)
  world:open_chat()
  world:keys("AHello<C-s>")
  local reply = world.model:reply():say("Alpha ")
  world:holds("Alpha")
  world:keys("my next words")
  world:holds("my next words")
  reply:say("Beta"):finish()
  scenes.await_end(world, 1)
  world:keys("<Esc>u")
  expect.lacks(world:text(), "Beta")
  expect.same(draft(world), "my next words")
  world:keys("u")
  expect.has(world:text(), "Alpha")
  expect.same(draft(world), "")
  world:keys("u")
  expect.lacks(world:text(), "Alpha")
  expect.same(draft(world), "Hello")
end

tests["typing all through a stream loses nothing and doubles nothing"] = function(world)
  world:open_chat()
  world:keys("AGo.<C-s>Meanwhile")
  local reply, said, typed = world.model:reply(), "", "Meanwhile"
  expect.same(reply:last_message(), "Go.")
  local strokes = { "a", "é", " ", "😀", ",", "x<BS>", "b<CR>c", "<Esc>a", "/", "d" }
  local results = { ["x<BS>"] = "", ["b<CR>c"] = "b\nc", ["<Esc>a"] = "" }
  for step = 1, 600 do
    local piece = ("wörd%d%s"):format(step, step % 9 == 0 and "\n\n" or " ")
    local stroke = strokes[(step - 1) % #strokes + 1]
    said, typed = said .. piece, typed .. (results[stroke] or stroke)
    reply:say(piece)
    world:keys(stroke)
    -- Uneven pauses make keys fall before, within and after an edit's round trip.
    vim.wait(step % 7)
  end
  reply:finish()
  scenes.await_end(world, 1)
  world:keys("<Esc>")
  expect.same(draft(world), typed)
  expect.same(vim.trim(world:text():match("## Assistant(.*)> %*%*Used")), vim.trim(said):gsub(" +\n", "\n"))
  expect.same(select(2, world:text():gsub("## You", "")), 2)
end

tests["editing the header all through a stream moves the reply, and no more"] = function(world)
  world:open_chat()
  local reply, said = scenes.ask(world, "Go."), ""
  world:holds("Go.\n\n## ")
  for step = 1, 200 do
    said = said .. ("word%d "):format(step)
    reply:say(("word%d "):format(step))
    world:keys(step % 2 == 1 and "ggO<CR><Esc>" or "ggdj")
    vim.wait(step % 7)
  end
  reply:finish()
  scenes.await_end(world, 1)
  expect.has(world:text(), '@tool("//jira")\n\n## You\n\nGo.\n\n## Assistant\n\n' .. vim.trim(said) .. "\n\n> **Used")
end

tests["an edit made for version 0 is refused once the user has typed"] = function(world)
  world:open_chat()
  world:keys("AMine<Esc>")
  world:holds("Mine")
  local answer = world:lua([[
    local client, start = vim.lsp.get_clients()[1], { line = 0, character = 0 }
    local edits = { { range = { start = start, ["end"] = start }, newText = "stale" } }
    local change = { textDocument = { uri = vim.uri_from_bufnr(0), version = 0 }, edits = edits }
    return client.handlers["workspace/applyEdit"](nil, { edit = { documentChanges = { change } } }, { client_id = client.id })
  ]])
  expect.same(answer.applied, false)
  expect.lacks(world:text(), "stale")
end

-- Each is begun in the draft "one two three", and finished after lines have streamed in.
for name, case in pairs({
  ["an operator"] = { begin = "0wd", mode = "no", finish = "w", draft = "one three" },
  ["a selection"] = { begin = "0wv", mode = "v", finish = "elx", draft = "one three" },
  ["a search"] = { begin = "0d/thr", mode = "c", finish = "<CR>", draft = "three" },
  ["a completion menu"] = {
    begin = "A <Cmd>call complete(col('.'), ['four', 'five'])<CR>",
    mode = "ic",
    finish = "<C-n><C-y>!",
    draft = "one two three four!",
  },
}) do
  tests[name .. " in the draft survives a stream"] = function(world)
    world:open_chat()
    local reply = scenes.ask(world, "Go."):say("Alpha")
    world:holds("Alpha")
    world:keys("Aone two three<Esc>" .. case.begin)
    world:becomes("mode(1)", case.mode)
    world:lua([[
      local handlers = vim.lsp.get_clients()[1].handlers
      local apply = handlers["workspace/applyEdit"]
      handlers["workspace/applyEdit"] = function(...)
        vim.g.edit_came = 1
        return apply(...)
      end
    ]])
    reply:say("\n\nBeta\n\nGamma"):finish()
    world:becomes("g:edit_came", 1)
    world:keys(case.finish)
    scenes.await_end(world, 1)
    expect.same(draft(world), case.draft)
    expect.has(world:text(), "## Assistant\n\nAlpha\n\nBeta\n\nGamma\n\n> **Used")
  end
end

tests["the window follows the stream until the user moves away"] = function(world)
  world:open_chat()
  world:keys("AGo.<Esc>gg<CR>")
  local reply = world.model:reply():say(paragraphs(1, 40))
  world:sees("Paragraph 40.")
  world:keys("gg")
  reply:say(paragraphs(41, 80))
  world:holds("Paragraph 80.")
  expect.same(world:eval("[line('.'), line('w0')]"), { 1, 1 })
  world:keys("G")
  reply:say(paragraphs(81, 120))
  world:sees("Paragraph 120.")
end

tests["a chat in another window follows too, and leaves the user's own alone"] = function(world)
  world:open_chat()
  local reply = scenes.ask(world, "Go.")
  world:keys(":vsplit notes.txt<CR>iMy ")
  world:holds("My ")
  reply:think("Hidden thought."):say(paragraphs(1, 60))
  world:sees("Paragraph 60.")
  world:keys("notes")
  reply:finish()
  world:sees("Used:")
  expect.same({ world:text(), world:eval("mode()") }, { "My notes", "i" })
  world:keys("<Esc>u")
  expect.same(world:text(), "")
end

return tests
