local M = {}

---@param list locator.List
function M.open(list)
  local widest = 0
  for _, item in ipairs(list.items) do
    widest = math.max(widest, vim.fn.strdisplaywidth(item.label))
  end
  vim.ui.select(list.items, {
    prompt = list.title,
    kind = "locator",
    format_item = function(item)
      return item.label .. (" "):rep(widest - vim.fn.strdisplaywidth(item.label) + 2) .. item.detail
    end,
  }, function(item)
    if item then
      item.open()
    end
  end)
end

return M
