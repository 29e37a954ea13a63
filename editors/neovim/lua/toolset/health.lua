---`:checkhealth toolset`.
local binary = require("toolset.binary")
local options = require("toolset.options")
local server = require("toolset.server")

local M = {}

local PATIENCE_MS = 10000

local function check_options()
  local mistakes = options.mistakes()
  for _, mistake in ipairs(mistakes) do
    vim.health.error(mistake, "See :help toolset-options")
  end
  if #mistakes == 0 then
    vim.health.ok("The options are valid.")
  end
end

---@param path string
local function check_program(path)
  local started, process = pcall(vim.system, { path, "--version" }, { text = true })
  local result = started and process:wait(PATIENCE_MS) or { stderr = process }
  if result.code == 0 then
    vim.health.ok(("%s at %s"):format(vim.trim(result.stdout), path))
  else
    vim.health.error(("%s does not run: %s"):format(path, vim.trim(result.stderr or "")))
  end
end

local function check_server()
  local client = server.running()
  if not client then
    return vim.health.info("The server is not running. It starts with the first tool set, role or chat.")
  end
  vim.health.ok(("The server is running. Buffers attached: %d."):format(vim.tbl_count(client.attached_buffers)))
  for _, folder in ipairs(client.workspace_folders or {}) do
    ---@diagnostic disable-next-line: param-type-mismatch
    local response = client:request_sync("toolset/list", { uri = folder.uri }, PATIENCE_MS, 0)
    vim.health.start("Tool sets in " .. folder.name)
    for _, set in ipairs(response and response.result or {}) do
      vim.health[set.isBroken and "warn" or "info"](
        ("%s (%s)"):format(set.selector, require("toolset.picker").describe(set))
      )
    end
    vim.health.info("`toolset doctor`, run there, checks the configuration, each engine and the model.")
  end
end

function M.check()
  vim.health.start("toolset")
  check_options()
  local path = binary.find()
  if not path then
    return vim.health.error(binary.complaint())
  end
  check_program(path)
  check_server()
end

return M
