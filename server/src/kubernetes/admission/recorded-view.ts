import type { Identity } from "../../model/identity.ts";
import type { ValueMap } from "../../model/value.ts";
import type { KindSchema } from "../schema/schema.ts";
import type { ClusterList, ClusterResult, ClusterView, KindQuery } from "../stage.ts";

/** A query and its result. It holds no view, so a kept dry run does not keep its report alive. */
export type RecordedQuery =
  | { readonly isEmpty: boolean }
  | { readonly identity: Identity; readonly result: ClusterResult }
  | { readonly query: KindQuery; readonly list: ClusterList }
  | { readonly apiVersion: string; readonly kind: string; readonly schema: KindSchema | undefined };

/** Notes what one dry run asks of a cluster, so that the run can be kept while the results stay the same. */
export class RecordedView implements ClusterView {
  readonly isEmpty: boolean;
  readonly queries: RecordedQuery[];

  constructor(private readonly cluster: ClusterView) {
    this.isEmpty = cluster.isEmpty;
    this.queries = [{ isEmpty: cluster.isEmpty }];
  }

  get(identity: Identity): ClusterResult {
    const result = this.cluster.get(identity);
    this.queries.push({ identity, result });
    return result;
  }

  list(query: KindQuery): ClusterList {
    const list = this.cluster.list(query);
    this.queries.push({ query, list });
    return list;
  }

  schemaOf(apiVersion: string, kind: string): KindSchema | undefined {
    const schema = this.cluster.schemaOf(apiVersion, kind);
    this.queries.push({ apiVersion, kind, schema });
    return schema;
  }

  isDeclared(object: ValueMap): boolean {
    return this.cluster.isDeclared(object);
  }
}

const outcomeOf = (result: ClusterResult) => (result.kind === "found" ? result.found : result.kind);

export function hasSameResult(recorded: RecordedQuery, cluster: ClusterView): boolean {
  if ("isEmpty" in recorded) return recorded.isEmpty === cluster.isEmpty;
  if ("identity" in recorded) return outcomeOf(recorded.result) === outcomeOf(cluster.get(recorded.identity));
  if ("kind" in recorded) return recorded.schema?.root === cluster.schemaOf(recorded.apiVersion, recorded.kind)?.root;
  const [before, now] = [recorded.list, cluster.list(recorded.query)];
  const isSameSize = before.isComplete === now.isComplete && before.objects.length === now.objects.length;
  return isSameSize && before.objects.every((object, i) => object === now.objects[i]);
}
