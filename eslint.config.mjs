// .ci/run installs these under .tools, so that the repository needs no package of its own.
import { createRequire } from "node:module";

const require = createRequire(new URL(".tools/js/", import.meta.url));

export default [
  require("@eslint/js").configs.recommended,
  { languageOptions: { globals: require("globals").browser } },
];
