import { parseFile, parseGeneratedFile } from "../server/src/syntax/parse.ts";
import { medianMs } from "./timing.ts";

/** Six lines. */
const service = (i) =>
  `service${i}:\n  # Pinned.\n  image: "shop/web:${i}"\n  ports:\n  - name: http\n    port: ${i}\n`;
const services = (amount, between = "") => Array.from({ length: amount }, (_, i) => service(i)).join(between);

export default function run() {
  const values = services(1000);
  const stream = services(7200, "---\n");
  const before = parseFile("a.yaml", stream);
  const state = JSON.stringify({ items: parseFile("a.yaml", services(50_000, "---\n")).documents.map((d) => d.value) });
  const locate = () => parseFile("a.yaml", values).documents[0].locate(["service900", "image"], "value");
  return [
    { work: "read 6,000 lines", measured: medianMs(() => parseFile("a.yaml", values), 21), unit: "ms" },
    { work: "read 6,000 lines and place one finding", measured: medianMs(locate, 21), unit: "ms", target: 25 },
    {
      work: "read 50,000 lines in many documents again after an edit",
      measured: medianMs(() => parseFile("a.yaml", `edited: 1\n${stream}`, before), 21),
      unit: "ms",
      target: 15,
    },
    {
      work: "read a state file, against JSON.parse",
      measured: medianMs(() => parseGeneratedFile("state.json", state)) / medianMs(() => JSON.parse(state)),
      unit: "times",
      target: 1.5,
    },
  ];
}
