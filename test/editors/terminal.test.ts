import { execFile } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { findProgram } from "../../scripts/lab/programs.mjs";
import { eventually } from "../lsp/client.ts";
import { CLI, folderWith, ROOT } from "../support/cli.ts";
import { describeWith } from "../support/programs.ts";

const run = promisify(execFile);

/** The set-up is the manual's own, so the manual can't be wrong. */
function documented(language) {
  const page = readFileSync(join(ROOT, "docs/editors.md"), "utf8");
  return [...page.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "gs"))].map(([, block]) => block);
}

/** Options that run a program in the example, with `driftlens` on PATH and `files` in a home of its own. */
function inExample(files) {
  const home = folderWith(files);
  const cwd = join(home, "shop");
  cpSync(join(ROOT, "examples/deployment"), cwd, { recursive: true });
  mkdirSync(join(home, "bin"));
  symlinkSync(CLI, join(home, "bin/driftlens"));
  return { cwd, env: { HOME: home, LANG: "C.UTF-8", PATH: join(home, "bin") + delimiter + process.env.PATH } };
}

const NEOVIM_SCRIPT = `
vim.cmd.edit('deployment.yaml')
local function first(list)
  assert(vim.wait(30000, function() return #list() > 0 end, 20), debug.traceback('nothing came'))
  return list()[1]
end
local seen = {
  code = first(function() return vim.diagnostic.get(0) end).code,
  lens = first(function() return vim.lsp.codelens.get({ bufnr = 0 }) end).lens.command.title,
  hint = first(function() return vim.lsp.inlay_hint.get({ bufnr = 0 }) end).inlay_hint.label,
}
vim.lsp.codelens.run()
vim.wait(30000, function() return vim.bo.filetype == 'diff' end, 20)
seen.diff = vim.api.nvim_buf_get_lines(0, 0, -1, true)
io.stdout:write(vim.json.encode(seen))
`;

describeWith(["nvim"], "Neovim", () => {
  test("shows an error, a lens, a hint and the diff", async () => {
    const options = inExample({ "test.lua": `vim.cmd('filetype on')\n${documented("lua")[0]}${NEOVIM_SCRIPT}` });
    const { stdout } = await run(findProgram("nvim"), ["--clean", "--headless", "-n", "-l", "../test.lua"], options);
    expect(JSON.parse(stdout)).toEqual({
      code: "wrong-type",
      lens: expect.stringContaining("from deployed.yaml"),
      hint: expect.stringMatching(/^was /),
      diff: expect.arrayContaining([expect.stringMatching(/^\+.*image: shop\/web:1\.5\.0/)]),
    });
  });
});

describeWith(["hx", "tmux"], "Helix", () => {
  test("shows an error, a hint, a hover and the diff", async () => {
    const [languages, config] = documented("toml");
    const options = inExample({ ".config/helix/languages.toml": languages, ".config/helix/config.toml": config });
    const tmux = (...args) => run("tmux", ["-S", join(options.env.HOME, "tmux.sock"), ...args], options);
    const screen = async () => (await tmux("capture-pane", "-p")).stdout;
    await tmux("new", "-d", "-x", "160", "-y", "50", findProgram("hx"), "deployment.yaml");
    onTestFinished(() => tmux("kill-session"));

    await eventually(screen).toMatch(/replicas: "3".*integer/);
    // Helix asks for hints only after a key.
    await tmux("send-keys", "l");
    await eventually(screen).toContain('was "shop/web:');
    await tmux("send-keys", "Space", "k");
    await eventually(screen).toContain("+ shop/web:1.5.0");
    await tmux("send-keys", "Escape");
    await eventually(screen).not.toContain("+ shop/web:1.5.0");
    await tmux("send-keys", "Space", "a");
    await eventually(screen).toContain("Show diff of Deployment web");
    await tmux("send-keys", "Enter");
    await eventually(screen).toMatch(/\+ +- image: shop\/web:1\.5\.0/);
  });
});
