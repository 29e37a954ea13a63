---Putting work off.
local M = {}

local THROTTLE_MS = 80

---Calls that come close together share one run, which follows the last of them.
---@param work fun()
---@return fun()
function M.throttled(work)
  local is_due = false
  return function()
    if not is_due then
      is_due = true
      vim.defer_fn(function()
        is_due = false
        work()
      end, THROTTLE_MS)
    end
  end
end

---@param work fun()
function M.after_mode_change(work)
  vim.api.nvim_create_autocmd("ModeChanged", { once = true, callback = vim.schedule_wrap(work) })
end

---Suspends a handler of the server's requests, each of which Neovim runs as a coroutine, until `begin` calls back.
---@param begin fun(done: fun(result: any))
---@return any result
function M.await(begin)
  local handler = assert(coroutine.running())
  begin(vim.schedule_wrap(function(result)
    assert(coroutine.resume(handler, result))
  end))
  return coroutine.yield()
end

return M
