import type * as AjvModule from "ajv";
import type { ErrorObject, Options, ValidateFunction } from "ajv";
import type AjvCore from "ajv/dist/core";
import type { KeywordErrorCxt } from "ajv/dist/types";
import { keysOfPointer, type Path } from "../../../model/path.ts";
import type { Value } from "../../../model/value.ts";
import { breaksPattern, goRegExp } from "../go-regexp.ts";
import { boundEffort, withoutErrorCopies } from "./budget.ts";
import { adaptSchema, type Draft, draftOf, type Mention, SCHEMA_URL } from "./dialect.ts";
import { helmFormats } from "./formats.ts";

/** A problem in the schema itself, at a path in it. */
export interface SchemaNote {
  readonly message: string;
  readonly path: Path;
}

export type CompiledSchema =
  | { readonly kind: "compiled"; readonly validate: ValidateFunction; readonly outsideReferences: readonly Mention[] }
  | ({ readonly kind: "refused" | "unchecked" } & SchemaNote);

type AjvClass = { default: new (options: Options) => AjvCore };

/** ajv tells its patterns apart by their `toString`. */
function goPattern(source: string): { test(text: string): boolean; toString(): string } {
  return { test: (text) => !breaksPattern(text, source), toString: () => source };
}

function ajvClassFor(draft: Draft): AjvClass {
  if (draft === 4) return require("ajv-draft-04") as AjvClass;
  if (draft === 2019) return require("ajv/dist/2019") as AjvClass;
  return draft === 2020 ? (require("ajv/dist/2020") as AjvClass) : (require("ajv") as AjvClass);
}

/** ajv lists the errors of all branches flat, just before the summary. Each summary is made to say how many are its own. */
function countBranchErrors(ajv: AjvCore): void {
  const { _ } = require("ajv") as typeof AjvModule;
  for (const keyword of ["anyOf", "oneOf", "contains", "if"]) {
    const definition = ajv.getKeyword(keyword);
    if (typeof definition !== "object") continue;
    const params = ({ errsCount, params: { passing } }: KeywordErrorCxt) =>
      _`{own: errors - ${errsCount}, passing: ${passing ?? null}}`;
    definition.error = { message: keyword, params };
  }
}

function ajvFor(draft: Draft, options: Options): AjvCore {
  return new (ajvClassFor(draft).default)({
    strict: false,
    logger: false,
    validateSchema: false,
    ownProperties: true,
    inlineRefs: false,
    verbose: true,
    ...options,
  });
}

const metaschemaCheckers = new Map<Draft, AjvCore>();

function metaschemaError(schema: Value, draft: Draft): ErrorObject | undefined {
  const ajv = metaschemaCheckers.get(draft) ?? ajvFor(draft, { validateFormats: false, code: { optimize: false } });
  metaschemaCheckers.set(draft, ajv);
  if (ajv.validate(ajv.defaultMeta() ?? true, schema)) return undefined;
  return ajv.errors?.reduce((deepest, error) =>
    error.instancePath.length > deepest.instancePath.length ? error : deepest,
  );
}

/** The steps of a JSON pointer into `root`, with numbers for list items. */
export function pathOfPointer(pointer: string, root: unknown): Path {
  let value = root;
  return keysOfPointer(pointer).map((key) => {
    const step = Array.isArray(value) ? Number(key) : key;
    value = (value as Record<string, unknown> | undefined)?.[step];
    return step;
  });
}

/** Compiles the schema at `url` among adapted documents, by their URLs. */
export function compileDocuments(
  documents: ReadonlyMap<string, Value>,
  url: string,
  draft: Draft,
  outsideReferences: readonly Mention[],
): CompiledSchema {
  const ajv = ajvFor(draft, {
    allErrors: true,
    meta: false,
    multipleOfPrecision: 9,
    // From 2019-09 on, a format is only an annotation.
    ...(draft < 2019 ? { formats: helmFormats() } : { validateFormats: false }),
    code: {
      optimize: false,
      process: withoutErrorCopies,
      regExp: Object.assign((source: string) => goPattern(source), { code: "re2js" }),
    },
  });
  countBranchErrors(ajv);
  boundEffort(ajv);
  try {
    for (const [key, schema] of documents) ajv.addSchema(schema as object, key);
    const validate = ajv.getSchema(url) as ValidateFunction | undefined;
    if (!validate) return { kind: "refused", message: "it has nothing at this fragment", path: [] };
    return { kind: "compiled", validate, outsideReferences };
  } catch (error) {
    const { missingRef, message } = error as Error & { missingRef?: string };
    if (missingRef === undefined)
      return { kind: "unchecked", message: `it could not be compiled (${message})`, path: [] };
    const reference = JSON.stringify(missingRef.replace(SCHEMA_URL, "").replace(/^file:\/+/, ""));
    return { kind: "refused", message: `the $ref to ${reference} leads to nothing in this file`, path: [] };
  }
}

/** Compiles a values.schema.json, or says why Helm would not. It never reaches the network. */
export function compileSchema(written: Value): CompiledSchema {
  const draft = draftOf(written);
  if (draft === undefined)
    return { kind: "unchecked", message: "its $schema names no draft known here", path: ["$schema"] };
  const error = metaschemaError(written, draft);
  if (error) {
    const path = pathOfPointer(error.instancePath, written);
    const name =
      draft < 2019 ? `draft-0${draft}` : draft === 2019 ? "2019-09" : "2020-12 (assumed unless $schema names another)";
    return { kind: "refused", message: `in JSON Schema ${name}, this ${error.message?.replaceAll(",", " or ")}`, path };
  }
  const { schema, patterns, outsideReferences } = adaptSchema(written, draft);
  const broken = patterns.find(({ text }) => !goRegExp(text));
  if (!broken) return compileDocuments(new Map([[SCHEMA_URL, schema]]), SCHEMA_URL, draft, outsideReferences);
  const message = "this is no regular expression to Go, which has no lookahead, lookbehind or backreferences";
  return { kind: "refused", message, path: broken.path };
}
