-- Tells Pulse which file is open in Neovim. Copy this file to ~/.config/nvim/plugin/.

vim.api.nvim_create_autocmd({ "BufEnter", "FocusGained" }, {
  group = vim.api.nvim_create_augroup("pulse", { clear = true }),
  callback = function(event)
    local file = vim.api.nvim_buf_get_name(event.buf)
    if file ~= "" and vim.bo[event.buf].buftype == "" and vim.fn.executable("pulse") == 1 then
      vim.fn.jobstart({ "pulse", "activity", "focus", file }, { detach = true })
    end
  end,
})
