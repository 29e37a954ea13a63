-- A user's machine: a home folder, the demo workspace, and a real Neovim that is driven by keys and read from its screen.
local Model = require("support.model")
local expect = require("support.expect")

local World = {}
World.__index = World
World.repository = vim.fs.normalize(vim.fs.abspath(arg[0]) .. "/../../../..")

function World.new()
  local home = vim.fn.tempname()
  vim.fn.mkdir(home .. "/bin", "p")
  home = vim.uv.fs_realpath(home)
  local self = setmetatable({ home = home, workspace = home .. "/demo", model = Model.new() }, World)
  self.env = { HOME = home, PATH = home .. "/bin:/usr/bin:/bin", LANG = "C.UTF-8", OPENAI_BASE_URL = self.model.url }
  assert(vim.uv.fs_symlink(vim.env.TOOLSET_BIN, home .. "/bin/toolset"))
  self:write("../.config/sgpt/.sgpt.json", '{ chat: { default_model: "providers/openai/models/any" } }\n')
  local said = ""
  self.demo = vim.system({ vim.env.TOOLSET_BIN, "demo", self.workspace }, {
    env = self.env,
    clear_env = true,
    stdout = function(_, data)
      said = said .. (data or "")
    end,
  })
  expect.soon(function()
    expect.has(said, "Serving until")
  end)
  return self
end

function World:path(name)
  return vim.fs.normalize(self.workspace .. "/" .. name)
end

function World:write(name, text)
  vim.fn.mkdir(vim.fs.dirname(self:path(name)), "p")
  local file = assert(io.open(self:path(name), "wb"))
  file:write(text)
  file:close()
end

function World:read(name)
  return vim.fn.readblob(vim.startswith(name, "/") and name or self:path(name))
end

-- Starts Neovim as a plugin manager would leave it: with the repository's root on the runtime path.
function World:start(file, settings)
  settings = settings or {}
  local command = { vim.v.progpath, "--clean", "--embed", "--headless", "-n" }
  vim.list_extend(command, { "--cmd", "set lines=40 columns=140 nomore cmdheight=3" })
  vim.list_extend(
    command,
    { "--cmd", ("lua vim.opt.runtimepath:prepend(%q)"):format(settings.plugin or self.repository) }
  )
  vim.list_extend(command, { "--cmd", "lua " .. (settings.init or "do end"), file })
  self.channel = vim.fn.jobstart(command, { rpc = true, cwd = self.workspace, env = self.env, clear_env = true })
  expect.soon(function()
    expect.same(self:eval("v:vim_did_enter"), 1)
  end)
end

-- Starts Neovim on a file, and waits for the server.
function World:open(file, settings)
  self:start(file, settings)
  self:await_server()
end

function World:await_server()
  expect.soon(function()
    expect.same(self:lua("return #vim.lsp.get_clients({ bufnr = 0 })"), 1)
  end)
end

function World:open_chat(settings)
  self:open(".sgpt/jira.toolset", settings)
  self:keys(":Toolset chat<CR>")
  self:sees("Send")
  expect.soon(function()
    expect.same(self:eval("maparg('<M-z>', 'n')"), "<Plug>(toolset-fold)")
  end)
end

-- Neovim answers nothing else while it waits at a prompt, so a request made then would hang the run.
function World:request(method, ...)
  local mode = vim.rpcrequest(self.channel, "nvim_get_mode")
  if mode.blocking then
    expect.soon(function()
      mode = vim.rpcrequest(self.channel, "nvim_get_mode")
      assert(not mode.blocking, "Neovim is waiting for a key, in mode " .. mode.mode)
    end)
  end
  return vim.rpcrequest(self.channel, method, ...)
end

function World:lua(code, ...)
  return self:request("nvim_exec_lua", code, { ... })
end

function World:eval(expression)
  return self:request("nvim_eval", expression)
end

function World:keys(keys)
  vim.rpcrequest(self.channel, "nvim_input", keys)
end

function World:text()
  return table.concat(self:eval("getline(1, '$')"), "\n")
end

function World:screen()
  return self:lua([[
    vim.cmd.redraw()
    local rows = {}
    for row = 1, vim.o.lines do
      local cells = {}
      for column = 1, vim.o.columns do
        cells[column] = vim.fn.screenstring(row, column)
      end
      rows[row] = table.concat(cells):gsub("%s+$", "")
    end
    return table.concat(rows, "\n")
  ]])
end

function World:sees(part)
  expect.soon(function()
    expect.has(self:screen(), part)
  end)
end

function World:stops_seeing(part)
  expect.soon(function()
    expect.lacks(self:screen(), part)
  end)
end

function World:holds(part)
  expect.soon(function()
    expect.has(self:text(), part)
  end)
end

function World:becomes(expression, value)
  expect.soon(function()
    expect.same(self:eval(expression), value)
  end)
end

function World:messages()
  return self:eval("execute('messages')")
end

function World:is_told(part)
  expect.soon(function()
    expect.has(self:messages(), part)
  end)
end

-- Replaces `vim.ui.select`, as a picker plugin does, with one that takes the item that has `title` in it.
function World:will_pick(title)
  self:lua(
    [[
    local title = ...
    vim.ui.select = function(items, options, on_choice)
      on_choice(vim.iter(items):find(function(item)
        return (options.format_item or tostring)(item):find(title, 1, true) ~= nil
      end))
    end
  ]],
    title
  )
end

function World:check_messages()
  local messages = self.channel and self:messages() or ""
  for _, sign in ipairs({ "stack traceback", "deprecated", "newer than edits", "SERVER_REQUEST_HANDLER_ERROR" }) do
    expect.lacks(messages, sign)
  end
  assert(not messages:find("%f[%w]E%d+:"), messages)
end

function World:describe()
  return select(
    2,
    pcall(function()
      local screen = vim.rpcrequest(self.channel, "nvim_get_mode").blocking and self:keys("<Esc>") or self:screen()
      return screen .. "\nmessages:" .. self:messages()
    end)
  )
end

function World:close()
  if self.channel then
    vim.fn.jobstop(self.channel)
    vim.fn.jobwait({ self.channel })
  end
  self.demo:kill("sigterm")
  self.demo:wait()
  self.model:close()
end

return World
