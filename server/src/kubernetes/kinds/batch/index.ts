import { showValue } from "../../../model/wording.ts";
import type { Field, GroupRules } from "../field.ts";
import { checkImmutable } from "../immutable.ts";
import { unmatchedTerm } from "../labels.ts";
import { checkSelectsTemplate, labelsOf, retractInheritedLabels } from "../pod/template.ts";
import { dnsLabel } from "../text-formats.ts";
import { checkSchedule, checkTimeZone } from "./cron-schedule.ts";
import { checkJobSpec } from "./job-spec.ts";

const NAME_LABELS = ["job-name", "batch.kubernetes.io/job-name"];
const UID_LABELS = ["controller-uid", "batch.kubernetes.io/controller-uid"];
export const JOB_LABELS = [...NAME_LABELS, ...UID_LABELS];

function checkJob(job: Field): void {
  const spec = job.at("spec");
  retractInheritedLabels(job);
  checkJobSpec(spec);
  if (spec.at("manualSelector").value === true) spec.at("selector").require('with "manualSelector"');
  if (spec.old !== undefined || spec.at("manualSelector").value !== false) checkSelectsTemplate(spec);
}

function checkNewJob(job: Field): void {
  const name = job.at("metadata").at("name");
  const spec = job.at("spec");
  if (spec.at("manualSelector").value === false) checkGeneratedLabels(name, spec);
  const completions = spec.at("completions").number ?? 0;
  if (spec.at("completionMode").text !== "Indexed" || completions <= 0) return;
  const suffix = `-${completions - 1}`;
  const wanted = `at most ${63 - suffix.length} characters long and without dots, to start the host names of an Indexed Job`;
  name.is((text) => dnsLabel(text + suffix) && wanted);
}

/** The server labels a Job's pods with its name and its new UID, and selects them by that. */
function checkGeneratedLabels(name: Field, spec: Field): void {
  const labels = labelsOf(spec.at("template"));
  const unless = 'without "manualSelector: true"';
  name.is((text) => (text.length > 63 ? "at most 63 characters long, as it becomes a label of the pods" : undefined));
  for (const label of NAME_LABELS.map((key) => labels.at(key))) {
    if (label.value === name.value) label.retract();
    else if (label.isSet && name.text) label.mustBe(`the Job's name (${showValue(name.text)})`, "Remove the label.");
  }
  const [uid] = UID_LABELS.map((key) => labels.at(key)).filter(({ isSet }) => isSet);
  const generated = Object.fromEntries(JOB_LABELS.map((key) => [key, labels.at(key).value ?? null]));
  const selector = spec.at("selector");
  const isWritten = UID_LABELS.some((key) => selector.at("matchLabels").at(key).isSet);
  if (isWritten || unmatchedTerm(selector, generated)) selector.forbid(unless);
  else uid?.notBlank().forbid(unless);
}

const SCHEDULING = new Set(["nodeSelector", "tolerations", "schedulingGates"]);

function checkJobUpdate(job: Field): void {
  const spec = job.at("spec");
  const template = spec.at("template");
  const completions = spec.at("completions");
  const parallelism = spec.at("parallelism");
  for (const key of ["completionMode", "backoffLimitPerIndex"]) spec.at(key).immutable();
  spec.at("managedBy").immutable();
  for (const field of [spec.at("selector"), spec.at("podFailurePolicy"), spec.at("successPolicy")]) {
    checkImmutable(field, `a Job's ${field.label}`);
  }
  if (spec.at("completionMode").isUnknown || spec.at("completionMode").text === "Indexed") {
    const differs = completions.isSet && parallelism.isSet && completions.value !== parallelism.value;
    if (differs) completions.immutable('In an Indexed Job it can, if "parallelism" is given the same value.');
  } else {
    completions.immutable();
  }

  const isScheduling = ({ key, parent }: Field) =>
    key === "nodeAffinity" ||
    (parent?.parent === template &&
      (parent.key === "spec" ? SCHEDULING.has(key) : key === "labels" || key === "annotations"));
  const isResources = ({ key, parent }: Field) =>
    job.validation.minor >= 36 &&
    key === "resources" &&
    /^(?:containers|initContainers)$/.test(parent?.parent?.key ?? "");
  const isMutable = (field: Field) => isScheduling(field) || isResources(field);
  checkImmutable(template, "a Job's template", isWaiting(job.deployed) ? isMutable : undefined);
}

/** Parts of a suspended Job's template may change until it first starts, and from 1.36 whenever its pods are gone. */
function isWaiting(job: Field): boolean {
  const status = job.at("status");
  const isNew = status.at("startTime").isEmpty;
  if (job.at("spec").at("suspend").value !== true) return false;
  if (job.validation.minor < 36) return isNew;
  const isSuspended = (condition: Field) =>
    condition.at("type").text === "Suspended" && condition.at("status").text === "True";
  return !status.at("active").number && (isNew || status.at("conditions").items().some(isSuspended));
}

function checkCronJob(cronJob: Field): void {
  const spec = cronJob.at("spec");
  checkSchedule(spec.at("schedule"), spec.at("timeZone"));
  checkTimeZone(spec.at("timeZone"));
  spec.at("concurrencyPolicy").oneOf(["Allow", "Forbid", "Replace"]);
  for (const key of ["startingDeadlineSeconds", "successfulJobsHistoryLimit", "failedJobsHistoryLimit"]) {
    spec.at(key).inRange(0);
  }
  const job = spec.at("jobTemplate").at("spec");
  checkJobSpec(job);
  const when = "in a CronJob, whose Jobs get selectors of their own";
  job.at("selector").forbid(when);
  if (job.at("manualSelector").value === true) job.at("manualSelector").forbid(when);
}

function checkCronJobName(cronJob: Field): void {
  const wanted = "at most 52 characters long, as the names of its Jobs are 11 longer";
  cronJob
    .at("metadata")
    .at("name")
    .is((text) => (text.length > 52 ? wanted : undefined));
}

export const BATCH_KINDS: GroupRules = {
  CronJob: { always: checkCronJob, create: checkCronJobName },
  Job: { always: checkJob, create: checkNewJob, update: checkJobUpdate },
};
