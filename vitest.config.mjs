import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // Generous on purpose: no test asserts a speed, and the real programs are slow on a busy machine.
    testTimeout: 120_000,
    hookTimeout: 180_000,
  },
});
