local pickers = require("locator.pickers")

local M = {}

local function entry(item)
  return {
    item = item,
    text = item.label .. "  " .. item.detail,
    file = item.filename,
    buf = not item.markdown and pickers.buffer(item) or nil,
    pos = item.lnum and { item.lnum, item.col - 1 },
    preview = (item.markdown or not item.filename) and { text = item.markdown or "", ft = "markdown" } or "file",
  }
end

local function live_finder(search)
  return function(_, context)
    local entries, task
    search.ask(context.filter.search, function(items)
      entries = vim.tbl_map(entry, items)
      if task then
        task:resume()
      end
    end)
    -- Runs as a coroutine, which snacks.nvim ends when the query changes.
    return function(add)
      task = require("snacks.picker.util.async").running()
      while not entries do
        task:suspend()
      end
      vim.iter(entries):each(add)
    end
  end
end

local function choose(action)
  return function(picker, chosen, how)
    if not chosen or not chosen.item[action] then
      return
    elseif how and how.cmd then
      -- Its keys for splits and tabs confirm too, with a command.
      require("snacks.picker.actions").jump(picker, chosen, how)
    else
      picker:norm(function()
        picker:close()
        vim.schedule(chosen.item[action])
      end)
    end
  end
end

---@param list locator.List
function M.open(list)
  local keys = { [pickers.REFERENCES_KEY] = { "references", mode = { "i", "n" } } }
  require("snacks").picker.pick({
    title = list.title,
    live = list.search ~= nil,
    supports_live = list.search ~= nil,
    search = list.query,
    show_empty = true,
    finder = list.search and live_finder(list.search),
    items = list.items and vim.tbl_map(entry, list.items),
    matcher = { sort_empty = false, frecency = false, cwd_bonus = false },
    format = function(shown)
      return { { shown.item.label }, { "  " }, { shown.item.detail, "SnacksPickerComment" } }
    end,
    preview = function(context)
      require("snacks.picker.preview").preview(context)
      context.preview:wo({ wrap = context.item.item.markdown ~= nil, linebreak = true })
    end,
    actions = { confirm = choose("open"), references = choose("references") },
    win = { input = { keys = keys }, list = { keys = keys } },
    on_close = list.search and list.search.cancel,
  })
end

return M
