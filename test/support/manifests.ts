export const WIDGET_CRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [size]
              properties:
                size: {type: integer}
                colour: {type: string}
`;

export const widget = (name, spec) =>
  `apiVersion: example.com/v1\nkind: Widget\nmetadata:\n  name: ${name}\nspec: ${spec}\n`;

export const configMap = (name, data) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata: ${JSON.stringify(data)}\n`;

/** `object` as `kubectl apply` leaves it, short of defaults. */
export function applied(object) {
  const annotations = {
    ...object.metadata.annotations,
    "kubectl.kubernetes.io/last-applied-configuration": JSON.stringify(object),
  };
  return { ...object, metadata: { namespace: "default", ...object.metadata, annotations } };
}

export const listOf = (...items) => JSON.stringify({ apiVersion: "v1", kind: "List", items });
