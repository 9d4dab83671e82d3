import type { Rule } from "./rule.ts";

export const invalidChart: Rule<"invalid-chart"> = {
  code: "invalid-chart",
  severity: "error",
  summary: "Helm would refuse the chart, whatever the values.",
  explanation: `The fault is in \`Chart.yaml\`, \`.helmignore\` or \`values.schema.json\`, or under \`charts/\`: something
there is no chart, or a dependency is missing until \`helm dependency build\` has run. The values are not checked against
any schema until it is mended.

A \`kubeVersion\` that is not met is an error where the Kubernetes version is known: from a cluster, a snapshot, a flag or
the config. Under the default version, the chart is only not rendered.

Lock files are not checked. Helm's limit of 5 MiB a file is checked only for \`values.yaml\`, \`Chart.yaml\` and files
in archives.`,
  example: {
    files: {
      "chart/Chart.yaml": "apiVersion: v2\nname: app\nversion: latest\n",
      "prod.yaml": "replicas: 3\n",
    },
    args: ["--chart", "chart", "prod.yaml"],
  },
};
