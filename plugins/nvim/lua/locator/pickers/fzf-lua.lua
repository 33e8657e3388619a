local fzf = require("fzf-lua")

local M = {}

local function previewer(item_of)
  local class = require("fzf-lua.previewer.builtin").buffer_or_file:extend()
  function class:parse_entry(row)
    local item = item_of(row) or {}
    if item.markdown or not item.filename then
      return { content = vim.split(item.markdown or "", "\n"), filetype = "markdown", title = item.label }
    end
    return class.super.parse_entry(self, row)
  end
  return {
    _ctor = function()
      return class
    end,
  }
end

---@param list locator.List
function M.open(list)
  -- Never emptied, since fzf may still show the rows of an earlier query.
  local items = {}

  -- Two fields are hidden: the place, for fzf-lua's own actions, and the item's number.
  local function row(item)
    table.insert(items, item)
    local place = ("%s:%d:%d:"):format((item.filename or ""):gsub("%c", "?"), item.lnum or 1, item.col or 1)
    return ("%s\t%d\t%s  %s"):format(place, #items, item.label, (fzf.utils.ansi_from_hl("Comment", item.detail)))
  end

  local function item_of(text)
    return items[tonumber((text or ""):match("\t(%d+)\t"))]
  end

  local function choose(action)
    return function(rows)
      local run = (item_of(rows[1]) or {})[action]
      if run then
        vim.schedule(run)
      end
    end
  end

  local options = {
    prompt = "> ",
    query = list.query,
    winopts = {
      title = " " .. list.title .. " ",
      preview = { wrap = list.is_prose },
      on_close = list.search and list.search.cancel,
    },
    fzf_opts = { ["--delimiter"] = "\t", ["--with-nth"] = "3..", ["--tiebreak"] = "index", ["--multi"] = true },
    previewer = previewer(item_of),
    file_ignore_patterns = false,
    actions = {
      ["enter"] = choose("open"),
      ["ctrl-o"] = { fn = choose("references"), desc = "references" },
      ["ctrl-s"] = fzf.actions.file_split,
      ["ctrl-v"] = fzf.actions.file_vsplit,
      ["ctrl-t"] = fzf.actions.file_tabedit,
      ["alt-q"] = fzf.actions.file_sel_to_qf,
    },
  }
  if not list.search then
    return fzf.fzf_exec(vim.tbl_map(row, list.items), options)
  end
  local finish = function() end
  fzf.fzf_live(function(query)
    return function(write)
      -- Closes the pipe of the query before, whose answer will never come.
      finish()
      finish = write
      list.search.ask(type(query) == "table" and query[1] or query, function(found)
        vim.iter(found):map(row):each(write)
        write()
      end)
    end
  end, options)
end

return M
