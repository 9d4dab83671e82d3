import { stringAt, valueAt } from "../../model/value.ts";
import { conditionOf, explained, unobserved } from "./conditions.ts";
import { healthy, type Judge, progressing, stalled, suspended } from "./health.ts";
import { showTime, timeAt } from "./time.ts";

/** Any other kind, by the conventions that kstatus reads. */
export const conventionalHealth: Judge = (object) => {
  // Before the generation: a controller that is told to stand still need not record that it saw so.
  const switchedOff = ["suspend", "paused"].find((key) => valueAt(object, ["spec", key]) === true);
  if (switchedOff) return suspended(`spec.${switchedOff} is true.`);
  const behind = unobserved(object);
  if (behind) return behind;

  const stall = conditionOf(object, "Stalled", "True");
  if (stall) {
    const since = timeAt(stall, "lastTransitionTime");
    const lead = `Its controller reports Stalled${since === undefined ? "" : ` since ${showTime(since)}`}`;
    return unobserved(object, stall) ?? stalled(explained(lead, stall));
  }
  const reconciling = conditionOf(object, "Reconciling", "True");
  if (reconciling) return progressing(explained("Reconciling", reconciling));
  const ready = conditionOf(object, "Ready");
  if (!ready) return healthy("It exists.");
  const isReady = stringAt(ready, "status") === "True";
  return unobserved(object, ready) ?? (isReady ? healthy("Ready.") : progressing(explained("Not ready", ready)));
};
