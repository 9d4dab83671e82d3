import { LazyProperties, schemaNode } from "./node.ts";
import type { KindSchema, Schema } from "./schema.ts";
import { NEWEST_MINOR } from "./versions.ts";

/** A bare word is a type (`string`) or a type's name (`core.v1.PodSpec`). */
type PackedNode = string | PackedKeywords;

interface PackedKeywords extends Omit<Schema, "properties" | "items" | "additionalProperties"> {
  /** The named type that this node is; keywords beside it win over the type's own. */
  readonly ref?: string;
  readonly properties?: Readonly<Record<string, PackedNode>>;
  readonly items?: PackedNode;
  readonly additionalProperties?: PackedNode;
}

interface PackedKind {
  readonly type: string;
  readonly plural: string;
  readonly namespaced: boolean;
  readonly status: boolean;
}

/** What scripts/generate-pack.mjs writes. */
export interface PackData {
  readonly version: string;
  /** By `apiVersion kind`. */
  readonly kinds: Readonly<Record<string, PackedKind>>;
  readonly types: Readonly<Record<string, PackedNode>>;
}

/** The built-in kinds of one Kubernetes version. A type becomes a `Schema` when it is first reached. */
export class Pack {
  private readonly kinds = new Map<string, KindSchema>();
  private readonly types = new Map<string, Schema>();

  constructor(private readonly data: PackData) {}

  get version(): string {
    return this.data.version;
  }

  kindNames(): { apiVersion: string; kind: string }[] {
    return Object.keys(this.data.kinds).map((key) => {
      const [apiVersion = "", kind = ""] = key.split(" ");
      return { apiVersion, kind };
    });
  }

  kind(apiVersion: string, kind: string): KindSchema | undefined {
    const key = `${apiVersion} ${kind}`;
    const [known, packed] = [this.kinds.get(key), this.data.kinds[key]];
    if (known || !packed) return known;
    const schema = {
      apiVersion,
      kind,
      plural: packed.plural,
      isNamespaced: packed.namespaced,
      isBuiltIn: true,
      minor: NEWEST_MINOR,
      hasStatusSubresource: packed.status,
      root: this.type(packed.type),
    };
    this.kinds.set(key, schema);
    return schema;
  }

  /** By its name, such as `core.v1.PodSpec`. */
  type(name: string): Schema {
    let schema = this.types.get(name);
    if (!schema) {
      const isNamed = name.includes(".");
      schema = isNamed
        ? schemaNode({ ...this.unpack(this.data.types[name] ?? {}), typeName: name })
        : schemaNode({ type: name as Schema["type"] });
      this.types.set(name, schema);
    }
    return schema;
  }

  private unpack(node: PackedNode): Schema {
    if (typeof node === "string") return this.type(node);
    const { ref, properties, items, additionalProperties, ...keywords } = node;
    if (ref) return schemaNode({ ...this.type(ref), ...keywords });
    return schemaNode({
      type: items ? "array" : properties || additionalProperties ? "object" : undefined,
      ...keywords,
      items: items === undefined ? undefined : this.unpack(items),
      additionalProperties: additionalProperties === undefined ? undefined : this.unpack(additionalProperties),
      properties:
        properties &&
        new LazyProperties(() => Object.entries(properties).map(([name, field]) => [name, this.unpack(field)])),
    });
  }
}
