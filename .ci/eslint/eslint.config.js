// "make lint-js" runs ESLint from the top of the repository, so the patterns start there.
import js from "@eslint/js";
import globals from "globals";

const page = "internal/ui/page/**";

export default [
  { ignores: [".tools/", "bin/", "dist/"] },
  js.configs.recommended,
  {
    linterOptions: { reportUnusedDisableDirectives: "error" },
    rules: { eqeqeq: ["error", "smart"], "no-eval": "error", "no-implied-eval": "error", "no-var": "error", "prefer-const": "error" },
  },
  { files: [`${page}/*.js`], languageOptions: { globals: globals.browser } },
  { ignores: [page], languageOptions: { globals: globals.nodeBuiltin } },
];
