-- An OpenAI-compatible endpoint on loopback, whose replies a test writes piece by piece.
local expect = require("support.expect")

local Reply = {}
Reply.__index = Reply

function Reply:send(delta, finish_reason)
  local chunk = { choices = { { index = 0, delta = delta, finish_reason = finish_reason } } }
  self.socket:write("data: " .. vim.json.encode(chunk) .. "\n\n")
  return self
end

function Reply:say(text)
  return self:send({ content = text })
end

function Reply:think(text)
  return self:send({ reasoning_content = text })
end

function Reply:call(method, arguments)
  local call = { name = "JiraGateway_" .. method, arguments = vim.json.encode(arguments) }
  local id = ("call_%d_%d"):format(#self.request.messages, self.calls)
  self.calls = self.calls + 1
  return self:send({ tool_calls = { { index = self.calls - 1, id = id, type = "function", ["function"] = call } } })
end

function Reply:finish()
  self:send(vim.empty_dict(), self.calls > 0 and "tool_calls" or "stop")
  self.socket:write("data: [DONE]\n\n")
  self.socket:shutdown()
end

function Reply:last_message()
  return self.request.messages[#self.request.messages].content
end

local Model = {}
Model.__index = Model

function Model.new()
  local self = setmetatable({ listener = vim.uv.new_tcp(), sockets = {}, unanswered = {} }, Model)
  self.listener:bind("127.0.0.1", 0)
  self.listener:listen(8, function()
    local socket, received = vim.uv.new_tcp(), ""
    self.listener:accept(socket)
    socket:nodelay(true)
    table.insert(self.sockets, socket)
    socket:read_start(function(_, data)
      received = received .. (data or "")
      local head, body = received:match("^(.-)\r\n\r\n(.*)$")
      if data and head and #body == tonumber(head:lower():match("content%-length: (%d+)")) then
        socket:write("HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close\r\n\r\n")
        table.insert(
          self.unanswered,
          setmetatable({ socket = socket, request = vim.json.decode(body), calls = 0 }, Reply)
        )
      end
    end)
  end)
  self.url = ("http://127.0.0.1:%d/v1"):format(self.listener:getsockname().port)
  return self
end

-- Waits for the next request.
function Model:reply()
  return expect.soon(function()
    return assert(table.remove(self.unanswered, 1), "the model was not asked")
  end)
end

function Model:close()
  self.listener:close()
  for _, socket in ipairs(self.sockets) do
    socket:close()
  end
end

return Model
