import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

const treeSitterGlobals = "choice field grammar optional prec repeat repeat1 seq token".split(" ");

export default defineConfig(
  { ignores: ["dist"] },
  js.configs.recommended,
  {
    files: ["src/**/*.ts"],
    extends: [typescript.configs.strictTypeChecked, typescript.configs.stylisticTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { "@typescript-eslint/explicit-function-return-type": "error" },
  },
  // The tree-sitter grammar borrows this file, as it has no packages of its own.
  {
    files: ["grammar.js"],
    languageOptions: {
      globals: Object.fromEntries(treeSitterGlobals.map((name) => [name, "readonly"])),
    },
  },
);
