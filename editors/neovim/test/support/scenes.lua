-- Steps that several chat tests share.
local expect = require("support.expect")

local M = {}

M.CLOSE = { name = "boards/PAY/sprints/41" }
M.START = { name = "boards/PAY/sprints/42" }

-- Types a message, sends it from Normal mode, and gives the model's reply to it.
function M.ask(world, message)
  world:keys("GA" .. message .. "<Esc><CR>")
  return world.model:reply()
end

-- The model learns of the tools first, and then has another turn.
function M.ask_with_tools(world, message)
  M.ask(world, message)
    :call("Discover", { tools = { "JiraGateway_ListSprints", "JiraGateway_CloseSprint", "JiraGateway_StartSprint" } })
    :finish()
  return world.model:reply()
end

-- Waits until the chat has ended `turns` turns, and has been saved.
function M.await_end(world, turns)
  expect.soon(function()
    local saved = world:read(world:eval("expand('%:p')"))
    expect.same(select(2, saved:gsub("%*%*Used:", "")), turns)
  end)
end

return M
