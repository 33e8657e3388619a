-- Requests of which only the latest matters: it waits for a pause, and cancels the one before.
local M = {}

---@param pause_ms integer
function M.new(pause_ms)
  local latest, turn, abort = {}, 0, nil

  function latest.cancel()
    turn = turn + 1
    if abort then
      abort()
      abort = nil
    end
  end

  ---`on_reply` is called again and again while the index is being built.
  ---@param on_reply fun(err: lsp.ResponseError?, answer: table?)
  function latest.request(server, method, params, on_reply)
    latest.cancel()
    local mine = turn
    local function send()
      if mine ~= turn then
        return
      end
      local sent, id = server:request(method, params, function(err, answer)
        if mine == turn then
          abort = nil
          on_reply(err, answer)
          if answer and answer.indexing then
            send()
          end
        end
      end)
      if not sent then
        return on_reply({ message = "The server has stopped. See :checkhealth locator" })
      end
      abort = function()
        server:cancel_request(id)
      end
    end
    vim.defer_fn(send, pause_ms)
  end

  return latest
end

return M
