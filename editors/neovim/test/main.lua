-- Runs each test in a world of its own: a home folder, the demo engine, a scripted model and a Neovim to type into.
local folder = vim.fs.dirname(vim.fs.abspath(arg[0]))
package.path = folder .. "/?.lua;" .. package.path
local World = require("support.world")

local passed, failed = 0, 0
for _, topic in ipairs({ "install", "authoring", "chat", "streaming" }) do
  for name, test in vim.spairs(require(topic)) do
    name = topic .. ": " .. name
    if name:find(arg[1] or "") then
      local world = World.new()
      local ok, failure = xpcall(function()
        test(world)
        world:check_messages()
      end, debug.traceback)
      io.write(ok and "ok    " or "FAIL  ", name, "\n")
      if ok then
        passed = passed + 1
      else
        failed = failed + 1
        io.write(failure, "\n", world:describe(), "\n")
      end
      world:close()
    end
  end
end
io.write(("Neovim %s: %d passed, %d failed\n"):format(vim.version(), passed, failed))
vim.cmd((failed == 0 and passed > 0) and "quit" or "cquit")
