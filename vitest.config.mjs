import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // Tests mostly wait for a program, so even two cores keep three busy.
    maxWorkers: Math.max(3, availableParallelism() - 1),
    // Generous on purpose: no test asserts a speed, and the real programs are slow on a busy machine.
    testTimeout: 120_000,
    hookTimeout: 180_000,
  },
});
