local M = {}

local DOCTOR_MS = 120000

function M.check()
  local health = vim.health
  health.start("locator")
  if vim.fn.has("nvim-0.11") == 0 then
    return health.error("Neovim 0.11 or newer is needed")
  end
  local client = require("locator.client")
  local problem = client.missing()
  if problem then
    return health.error(problem)
  end

  local picker, wrong = require("locator.pickers").chosen()
  if wrong then
    health.warn(wrong)
  elseif picker == "select" then
    health.info("results open in vim.ui.select(). Telescope, fzf-lua or snacks.nvim would show them as you type")
  else
    health.ok("results open in " .. picker)
  end

  local servers = vim.lsp.get_clients({ name = "locator" })
  for _, server in ipairs(servers) do
    health.ok("the server runs in " .. tostring(server.root_dir))
  end
  if #servers == 0 then
    health.info("no server runs yet: one starts with a file in a repository, or with :Locate")
  end

  local cmd = vim.lsp.config.locator.cmd
  if type(cmd) ~= "table" then
    return
  end
  local root = servers[1] and servers[1].root_dir or client.root()
  health.start("locator doctor, in " .. root)
  local doctor = vim.list_extend(vim.list_slice(cmd, 1, #cmd - 1), { "doctor", "--json" })
  local run = vim.system(doctor, { cwd = root, text = true }):wait(DOCTOR_MS)
  local parsed, answer = pcall(vim.json.decode, run.stdout or "")
  if not parsed then
    return health.error("`locator doctor` failed", run.stderr)
  end
  for _, check in ipairs(answer.checks) do
    local message = ("%s: %s"):format(check.name, check.detail)
    if check.ok then
      health.ok(message)
    else
      health.warn(message, check.fix)
    end
  end
end

return M
