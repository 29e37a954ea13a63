local M = {}

local PATIENCE_MS = 20000

function M.same(actual, expected)
  if not vim.deep_equal(actual, expected) then
    error(("expected %s\n     got %s"):format(vim.inspect(expected), vim.inspect(actual)), 2)
  end
end

function M.has(text, part)
  if not text:find(part, 1, true) then
    error(("expected %q in:\n%s"):format(part, text), 2)
  end
end

function M.lacks(text, part)
  if text:find(part, 1, true) then
    error(("did not expect %q in:\n%s"):format(part, text), 2)
  end
end

-- Runs `check` until it raises no error, and gives what it returns.
function M.soon(check)
  local deadline = vim.uv.hrtime() + PATIENCE_MS * 1e6
  while true do
    local ok, result = pcall(check)
    if ok then
      return result
    elseif vim.uv.hrtime() > deadline then
      error(result, 2)
    end
    vim.wait(10)
  end
end

return M
