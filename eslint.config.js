import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores(["ui/", "target/", "gen/", "**/dist/", ".node/", ".venv/"]),
  js.configs.recommended,
  typescript.configs.recommended,
  { languageOptions: { globals: globals.node } },
  // Functions that these hand to WebDriver run in the app's window.
  { files: ["tests/desktop/**", "bench/desktop/**"], languageOptions: { globals: globals.browser } },
);
