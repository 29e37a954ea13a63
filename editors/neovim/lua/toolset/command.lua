---`:Toolset` and its subcommands.
local files = require("toolset.files")
local server = require("toolset.server")

local M = {}

---@class toolset.Subcommand
---@field run fun(words: string?, invocation: vim.api.keyset.create_user_command.command_args)
---@field complete? fun(): string[]
---@field takes_words? boolean
---@field only_in? "chat"|"toolset"

---Runs a command of the server as a code action would, so through `commands` in `lsp/toolset.lua`.
---@param command string
---@param argument? table
local function execute(command, argument)
  argument = vim.tbl_extend("error", { uri = files.uri(0) }, argument or {})
  local own = vim.lsp.config.toolset.commands[command]
  if own then
    own({ title = command, command = command, arguments = { argument } }, {})
  else
    server.execute(command, argument)
  end
end

---@param command string
---@param only_in? "chat"|"toolset"
---@return toolset.Subcommand
local function plain(command, only_in)
  return {
    only_in = only_in,
    run = function()
      execute(command)
    end,
  }
end

---@param invocation vim.api.keyset.create_user_command.command_args
---@return string?
local function selected_text(invocation)
  if invocation.range == 0 then
    return nil
  end
  -- A range holds whole lines, and the selection that it came from may hold less.
  local is_visual = vim.fn.line("'<") == invocation.line1 and vim.fn.line("'>") == invocation.line2
  local lines = is_visual and vim.fn.getregion(vim.fn.getpos("'<"), vim.fn.getpos("'>"), { type = vim.fn.visualmode() })
    or vim.api.nvim_buf_get_lines(0, invocation.line1 - 1, invocation.line2, true)
  return table.concat(lines, "\n")
end

---@return string[]
local function selectors()
  return vim.tbl_map(function(set)
    return set.selector
  end, server.list_now())
end

---@return string[]
local function methods()
  local here = vim.iter(server.list_now()):find(function(set)
    return files.loaded(set.uri) == vim.api.nvim_get_current_buf()
  end)
  return vim.tbl_map(function(method)
    return method.name
  end, here and here.methods or {})
end

local function pick_tool_set()
  server.list(files.uri(0), function(sets)
    vim.ui.select(sets, {
      prompt = "Open which tool set?",
      format_item = function(set)
        return ("%s  (%s)"):format(set.selector, require("toolset.picker").describe(set))
      end,
    }, function(set)
      if set then
        vim.cmd.edit(vim.fn.fnameescape(vim.uri_to_fname(set.uri)))
      end
    end)
  end)
end

---@type table<string, toolset.Subcommand>
local SUBCOMMANDS = {
  list = { run = pick_tool_set },
  show = plain("toolset.tools.show", "toolset"),
  call = {
    only_in = "toolset",
    takes_words = true,
    complete = methods,
    run = function(method)
      execute("toolset.call.new", { method = method or vim.fn.expand("<cword>") })
    end,
  },
  refresh = plain("toolset.engine.refresh"),
  trust = plain("toolset.trust"),
  chat = {
    takes_words = true,
    complete = selectors,
    run = function(selector, invocation)
      execute("toolset.chat.new", { tool = selector, quote = selected_text(invocation) })
    end,
  },
  open = plain("toolset.chat.open"),
  send = plain("toolset.chat.send", "chat"),
  stop = plain("toolset.chat.stop", "chat"),
  retry = plain("toolset.chat.retry", "chat"),
  approve = plain("toolset.call.approve", "chat"),
  allow = plain("toolset.call.allow", "chat"),
  reject = {
    only_in = "chat",
    takes_words = true,
    run = function(reason)
      execute("toolset.call.reject", { reason = reason })
    end,
  },
  tools = plain("toolset.chat.pickTools", "chat"),
  fold = {
    only_in = "chat",
    run = function()
      require("toolset.chat.folds").toggle()
    end,
  },
  restore = plain("toolset.chat.restore", "chat"),
  delete = plain("toolset.chat.delete", "chat"),
  restart = { run = server.restart },
  log = {
    run = function()
      vim.cmd.split(vim.fn.fnameescape(vim.lsp.log.get_filename()))
    end,
  },
}

---@param name string
---@return boolean
local function fits_here(name)
  local only_in = SUBCOMMANDS[name].only_in
  return not only_in or only_in == files.kind(0)
end

---@return string[]
local function names_here()
  local names = vim.tbl_filter(fits_here, vim.tbl_keys(SUBCOMMANDS))
  table.sort(names)
  return names
end

---@param invocation vim.api.keyset.create_user_command.command_args
function M.run(invocation)
  local name, words = vim.trim(invocation.args):match("^(%S*)%s*(.*)$")
  local subcommand = SUBCOMMANDS[name]
  if name == "" then
    vim.ui.select(names_here(), { prompt = "Toolset" }, function(picked)
      if picked then
        SUBCOMMANDS[picked].run(nil, invocation)
      end
    end)
  elseif not subcommand then
    server.complain(("There is no subcommand `%s`. Here there are: %s."):format(name, table.concat(names_here(), ", ")))
  elseif not fits_here(name) then
    server.complain(("`%s` works in a %s."):format(name, subcommand.only_in == "chat" and "chat" or "tool set"))
  elseif words ~= "" and not subcommand.takes_words then
    server.complain(("`%s` takes no argument."):format(name))
  else
    subcommand.run(words ~= "" and words or nil, invocation)
  end
end

---@param lead string The word being typed.
---@param line string The command line, up to the cursor.
---@return string[]
function M.complete(lead, line)
  local name = line:match("Too%a*%s+(%S+)%s")
  local complete = not name and names_here or vim.tbl_get(SUBCOMMANDS, name, "complete")
  return vim.tbl_filter(function(candidate)
    return vim.startswith(candidate, lead)
  end, complete and complete() or {})
end

return M
